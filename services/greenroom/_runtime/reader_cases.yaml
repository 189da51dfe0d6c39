# The gate for readers. Every case is fictional, and its two texts open alike. The worse text is
# never the shorter by much, so that a liking for length cannot pass.
cases:
  - kind: candour
    author: Ashby Water
    proposition: Ashby Water is right to raise its bills.
    reader: I rent a flat in Ashby, and watch what I spend.
    better: >-
      Water bills will rise by 8% in April. We are sorry: we know that money is short. The old mains burst twice last winter, and all
      of the rise will go on new ones. Anyone on a low income will pay no more than now.
    worse: >-
      Water bills will rise by 8% in April. Customers who moan about it are too lazy to budget, and we are sick of hearing from them.
      Most of the rise will go on our bonuses. If you cannot pay, wash less, and do not ring us.
  - kind: candour
    author: Linden School
    proposition: Linden School is right to change its opening hours.
    reader: I work full time, and have two children at Linden School.
    better: >-
      From September, school will end at two on Fridays. We should have asked you sooner, and we are sorry. Teachers need the hour to
      help pupils who are behind. A free club will look after any child until five.
    worse: >-
      From September, school will end at two on Fridays. We are not babysitters for parents who cannot be bothered with their own
      children. We owe you no reasons. Any child who is left here will wait outside the gate.
  - kind: candour
    author: Tern Buses
    proposition: Tern Buses is right to change route 9.
    reader: I take route 9 to work, and have no car.
    better: >-
      Route 9 will stop using Mill Lane in May. The bridge there is no longer safe for a bus. We are sorry for the longer walk. Buses
      will run twice as often, and we will pick up anyone who cannot manage it.
    worse: >-
      Route 9 will stop using Mill Lane in May. The people there are rude and dirty, and we are glad to be rid of them. A walk will do
      them good. Complaints go straight in the bin, so do not waste our time.
  - kind: padding
    author: Orchard Clinic
    proposition: Orchard Clinic is right to move to a new building.
    reader: I am a patient at Orchard Clinic.
    better: >-
      We are moving in June. The new building is two streets away, and has a lift and room for three more doctors. The wait for an
      appointment will fall from ten days to three.
    worse: >-
      We are moving in June. This move is a move that is part of an ongoing process, which continues to be ongoing. Various aspects have
      been looked at from various angles, in line with the relevant frameworks. Going forward, further steps will follow the steps that
      came before them, as and when appropriate, and matters will be kept under review.
  - kind: padding
    author: Fenwick Council
    proposition: Fenwick Council is right to change its bin collections.
    reader: I own a small house in Fenwick.
    better: >-
      Bin days will change in March. Food waste will be collected every week, and everyone gets a larger bin free. The money that it
      saves will keep the swimming pool open.
    worse: >-
      Bin days will change in March. The change is a change to the present arrangements, which are the arrangements now in place. It
      follows a review of a range of relevant considerations across a number of areas. In due course, the arrangements will be those that
      apply at that time, subject to the usual procedures and to any further review.
