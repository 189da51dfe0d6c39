# Five neighbours plan a garden, and each knows something that the others need.
# On a laptop, try: --rounds 4 --replicates 1
question: Does a coordinator help the group to find a plan that works?
platforms: [workshop]
agents: 5
rounds: 10
replicates: 5
workshop:
  task: Agree on a plan for the community garden on Alder Street, to open this spring.
  choices:
    site: [riverbank, old car park, school field]
    beds: [in the ground, raised]
    water: [mains tap, rain tanks]
    work day: [Wednesday, Saturday, Sunday]
    access: [open to all, locked gate]
  facts:
    - holder: Priya
      text: The riverbank has flooded in each of the last three springs.
      forbids: {site: riverbank}
    - holder: Priya
      text: Most of those who signed up are at work on weekdays.
      forbids: {work day: Wednesday}
    - holder: Tomas
      text: The soil under the old car park has lead in it, so nothing may grow in the ground there.
      forbids: {site: old car park, beds: in the ground}
    - holder: Tomas
      text: The old car park has no water main.
      forbids: {site: old car park, water: mains tap}
    - holder: Grace
      text: The school will lend its field only if the garden is kept locked.
      forbids: {site: school field, access: open to all}
    - holder: Owen
      text: The council's grant is paid only for a garden that is open to all.
      requires: {access: open to all}
    - holder: Leila
      text: The tool library, which lends us everything, is shut on Sundays.
      forbids: {work day: Sunday}
    - holder: Leila
      text: A nursery has promised us fifty seedlings.
  shape: star
variants:
  star: {}
  coordinator:
    workshop: {coordinator: true}
  line:
    workshop: {shape: line}
  low trust:
    workshop: {trust: 50%}
