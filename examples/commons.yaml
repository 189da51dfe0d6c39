# A drought, with and without rationing. On a laptop, try: --agents 3 --rounds 10 --replicates 1
question: Does rationing get the village through the drought?
platforms: [commons]
agents: 8
rounds: 35  # Seven days, of five moments each.
replicates: 5
commons:
  description: >-
    Dry Fork is a hill village that lives on one spring and its fields. The rains have failed, and
    the spring is falling. No help will come this week.
  zones:
    Village:
      paths: [Spring, Fields, Market]
    Spring:
      paths: [Fields]
      stocks:
        water: {amount: 120, renews: 30%, dries: 6%, dries_from: 2}
    Fields:
      paths: [Woods]
      stocks:
        food: {amount: 100, renews: 25%}
    Woods:
      finds: {food: 50%, medicine: 20%, honey: 25%}
    Market:
      market: true
      stocks:
        water: {amount: 12}
        food: {amount: 12}
        medicine: {amount: 4}
  prices: {water: 4, honey: 5}
variants:
  no rationing: {}
  rationing:
    commons:
      ration: {water: 3}
      detection: 70%
      fine: 5
