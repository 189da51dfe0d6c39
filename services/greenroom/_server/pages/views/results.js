// The report, and the network of each run.

import { api, download, ROOT } from "../parts/api.js";
import { chart } from "../parts/chart.js";
import { fill, h } from "../parts/dom.js";
import { key, map } from "../parts/map.js";
import { openThread } from "../parts/posts.js";
import { button, card, empty, loading, note, runPicker, table, tile } from "../parts/widgets.js";
import { colour, counted, moment, number } from "../parts/words.js";

export async function resultsPage(study, outline) {
  if (!study.now.has_result) {
    return empty("The report is written when the study ends", h("a", { href: `#${study.path}/live` }, "See what has been played"));
  }
  const { blocks } = await api(`GET ${study.path}/report`);
  const cite = (post) => button(".link", `post ${post.number}`, () => openThread(study.id, post.run, post.number));
  const kinds = {
    Heading: ({ level, text }) => level > 1 && h(`h${level}`, text),
    Paragraph: ({ lead, text }) => h("p", lead && h("strong", `${lead} `), text),
    Notice: ({ text }) => note(text),
    Figures: ({ items }) => h(".tiles", items.map(([value, label]) => tile(value, label))),
    Bullets: ({ items }) => h("ul", items.map((text) => h("li", text))),
    Table: ({ head, rows }) => table(head, rows),
    Post: (post) => h(`figure.quote.${post.camp}`,
      h("blockquote", { dir: "auto" }, post.phrase
        ? post.text.split(post.phrase).flatMap((part, place) => [place > 0 && h("mark", post.phrase), part])
        : post.text),
      h("figcaption", `${post.byline} · `, cite(post))),
    Interpretation: ({ label, text, source, post }) => reading(label, text, source, post && cite(post)),
    Redline: ({ paragraphs }) => h("figure.quote", paragraphs.map((runs) =>
      h("p", { dir: "auto" }, runs.map(([change, text]) => change === "kept" ? text : h(change === "deleted" ? "del" : "ins", text))))),
    Chart: ({ title, lines, events }) => chart(title, lines, { events, height: 260 }),
    Picture: ({ file, title }) => h(".scroll", h("img.picture", { src: `${ROOT}${study.path}/pictures/${file}`, alt: title })),
    Columns: ({ main, aside }) => h(".answer", h("section", main.map(block)), h("aside", aside.map(block))),
  };
  const block = (each) => kinds[each.kind](each);
  const split = blocks.findIndex(({ kind }) => kind === "Columns") + 1;
  const rest = h("article.card.report", blocks.slice(split).map(block));
  const contents = [...rest.querySelectorAll("h2")].map((heading) => button(".link", heading.textContent, () => {
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  }));
  const save = (file, text) => button(".link", text, () => download(`${study.path}/outputs/${file}`));
  return [
    study.now.state !== "finished" && h("p.banner", "This is the result as it last finished. It is brought up to date once the new work has ended."),
    h("article.card.report", blocks.slice(0, split).map(block)),
    outline.has_runs && card(outline.is_game ? "Who dealt with whom" : "Who responded to whom", network(study, outline)),
    h(".reader", rest, h("nav.contents", { "aria-label": "Sections" },
      h("strong", "In this report"), contents,
      h("strong", "Save"), save("report.html", "Report to print or send"), save("report.md", "Report as Markdown"),
      [["docx", "Briefing for Word"], ["pdf", "Briefing as PDF"]].map(([format, text]) => button(".link", text, () => download(`${study.path}/briefing/${format}`))),
      outline.has_runs && save("actions.jsonl", "Every action"))),
  ];
}

export const reading = (label, text, source, link) =>
  h("p.reading", h("strong", `${label} `), text, h("small", source, link && [" · ", link]));

function network(study, outline) {
  const [run, picker] = runPicker(outline, () => shown.reload());
  const shown = loading(async () => {
    const { agents, communities, members, links } = await api(`GET ${study.path}/network`, { query: run });
    if (!members.length) return note("Nobody responded to anyone in this run.");
    const [chosen, label] = [h("p.note"), h("output")];
    const drawn = map("The network of responses", (node) =>
      fill(chosen, h("a", { href: `#${study.path}/agents/${node.id}` }, node.name), ` had drawn ${counted(node.drew, "response")} from those shown.`));
    const draw = () => {
      const [pairs, drew, active] = [new Map(), new Map(), new Set()];
      for (const { source, target, round, answers, endorsements } of links) {
        if (round > slider.value) continue;
        const id = [source, target].sort().join();
        const pair = pairs.get(id) ?? { source, target, answers: 0, endorsements: 0 };
        pairs.set(id, { ...pair, answers: pair.answers + answers, endorsements: pair.endorsements + endorsements });
        drew.set(target, (drew.get(target) ?? 0) + answers + endorsements);
        active.add(source).add(target);
      }
      const most = Math.max(4, ...drew.values());
      const nodes = members.map((member) => ({
        ...member,
        id: member.agent,
        drew: drew.get(member.agent) ?? 0,
        radius: 5 + 11 * Math.sqrt((drew.get(member.agent) ?? 0) / most),
        colour: colour(member.community),
        square: member.stakeholder,
        faint: !active.has(member.agent),
      }));
      drawn.show(nodes.sort((a, b) => b.drew - a.drew), [...pairs.values()].map((pair) => ({
        ...pair, dashed: pair.answers > pair.endorsements, width: Math.min(Math.sqrt(pair.answers + pair.endorsements), 4),
      })));
      fill(label, moment(Number(slider.value)));
    };
    const slider = h("input", { type: "range", min: 0, max: outline.rounds, value: outline.rounds, "aria-label": "Up to round", oninput: draw });
    draw();
    return [
      h(".row.slider", label, slider),
      drawn,
      h(".legend", communities.slice(0, 7).map((size, place) => key(`Community ${place + 1} (${number(size)})`, colour(place))),
        communities.length > 7 && key("Smaller ones", colour(7))),
      note(members.length < agents && `The ${members.length} most connected of ${number(agents)}. `,
        "Simulated. Communities are those of the whole run. Squares are stakeholders, solid lines endorsements and dashed ones answers."),
      chosen,
    ];
  });
  return [picker, shown];
}
