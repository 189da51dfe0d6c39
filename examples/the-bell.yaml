# An open question about a short story: no proposition and no polls.
documents: [the-bell.md]
question: How does the story end?
open_question: true
platforms: [square, backchannel]
agents: 8
hours: 36
clock: {minutes_per_round: 180, start: 2030-10-09 18:00, timezone: Europe/London}
mind: {reflect_every: 4}
backchannel: {every: 1}
cast:
  most_stakeholders: 5
  stakeholders:
    Edmund Vale:
      secrets: [I sold the bell. It is in my boathouse until the buyer comes on Friday.]
    Jory Pascoe:
      secrets: [I was on the quay that night to meet the mayor's daughter.]
    Mirren Locke:
      secrets: [The cart that squeaks belongs to Edmund Vale.]
