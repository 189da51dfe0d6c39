// Lays out the blocks of `content.Paper`. With no header, it draws one chart as a picture.
#let paper = json(bytes(sys.inputs.paper))
#let (ink, soft, rule, green, red) = ("#1c2420", "#59625e", "#dfe4e1", "#1d6b52", "#b5482f").map(rgb)
#let colours = ("#a9b1ad", "#1d6b52", "#5b4b9e", "#a07400").map(rgb)
#let sans = "Noto Sans CJK SC"
#let small(body) = text(8.5pt, soft, body)

#set document(title: paper.blocks.first().at("text", default: none))
#set text(10.5pt, ink, lang: paper.language, font: ("Libertinus Serif", sans), hyphenate: false)
#set par(leading: 0.55em, spacing: 0.85em)
#set list(spacing: 0.6em)
#set page(
  "a4",
  margin: (x: 18mm, top: 20mm, bottom: 17mm),
  header: small(paper.header),
  footer: context align(right, small(counter(page).display("1 / 1", both: true))),
)
#set page(width: 174mm, height: auto, margin: 1mm, header: none, footer: none) if paper.header == none
#show heading: set text(green)
#show heading.where(level: 1): set text(19pt, ink)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 3): set text(11.5pt)

#let bars(chart) = block(breakable: false, width: 100%, above: 1.3em, {
  set text(8.5pt)
  let key(place, name) = box(square(size: 2.4mm, fill: colours.at(place))) + " " + name
  strong(text(9.5pt, chart.title)) + h(1fr) + " "
  chart.series.enumerate().map(pair => key(..pair)).join(h(1em))
  let column(place, level) = stack(
    spacing: 1mm,
    align(center, str(int(calc.round(level)))),
    rect(width: 6mm, height: level * 0.24mm, fill: colours.at(place)),
  )
  let group(levels) = stack(
    dir: ltr,
    spacing: 0.6mm,
    ..levels.enumerate().map(pair => box(width: 6mm, column(..pair))),
  )
  grid(
    columns: (1fr,) * calc.max(chart.rows.len(), 1),
    align: (_, y) => center + if y == 0 { bottom } else { top },
    inset: (_, y) => if y == 0 { 0mm } else { 1.2mm },
    ..chart.rows.map(row => group(row.at(1))),
    grid.hline(stroke: 0.5pt + soft),
    ..chart.rows.map(row => row.at(0)),
  )
})

#let rows(found) = {
  set text(9pt)
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  table(
    columns: if found.widths == () { found.head.map(_ => 1fr) } else { found.widths.map(w => w * 1fr) },
    stroke: (_, _) => (bottom: 0.5pt + rule),
    inset: (left: 0mm, right: 2.5mm, y: 1.4mm),
    table.header(..found.head.map(name => strong(text(soft, name)))),
    ..found.rows.flatten(),
  )
}

#let aside(body) = block(inset: (left: 3.5mm, y: 1mm), stroke: (left: 1.5pt + rule), body)
#let changed(change, words) = (
  kept: words,
  deleted: strike(text(red, words)),
  inserted: underline(text(green, words)),
).at(change)

#for found in paper.blocks {
  let kind = found.kind
  if kind == "Heading" {
    heading(level: found.level, found.text)
  } else if kind == "Paragraph" {
    block(sticky: found.text == "", if found.lead != "" { strong(found.lead) + " " } + found.text)
  } else if kind == "Notice" {
    par(small(found.text))
  } else if kind == "Figures" {
    par(found.items.map(((value, label)) => strong(value) + " " + label).join(" · "))
  } else if kind == "Bullets" {
    list(..found.items)
  } else if kind == "Table" {
    rows(found)
  } else if kind == "Post" {
    aside(found.text + linebreak() + small(found.byline))
  } else if kind == "Interpretation" {
    par(strong(found.label) + " " + found.text + " " + small(found.source))
  } else if kind == "Redline" {
    aside(for runs in found.paragraphs { par(runs.map(run => changed(..run)).join()) })
  } else if kind == "Bars" {
    bars(found)
  } else {
    panic("There is no layout for " + kind)
  }
}
