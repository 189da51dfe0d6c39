# Fictional and model-labelled. Never tune a prompt on these: write other paragraphs for that.
# A relation is "source | type | target". PARTNERS_WITH counts in either direction.
- text: >-
    Corvane Foods will close its cannery next spring, with the loss of 210 jobs. Its chief
    executive, Ingrid Solberg, said that the plant had lost money for six years. The Food Packers
    Union has condemned Corvane Foods and called a ballot. Rafael Ortiz, an organiser with the Food
    Packers Union, expects a large turnout. Corvane Foods is owned by Halden Capital, which
    declined to comment.
  entities: [Corvane Foods, Ingrid Solberg, Food Packers Union, Rafael Ortiz, Halden Capital]
  relations:
    - Ingrid Solberg | LEADS | Corvane Foods
    - Food Packers Union | OPPOSES | Corvane Foods
    - Rafael Ortiz | WORKS_FOR | Food Packers Union
    - Halden Capital | OWNS | Corvane Foods
- text: >-
    The Rivers Inspectorate fined Pellam Chemicals two million pounds on Tuesday for a spill that
    killed thousands of fish. Pellam Chemicals, which is based in Ashworth, says that it will
    appeal. Moira Quill chairs the Anglers Trust and called the fine far too small. The spill was
    first revealed by Devon Achebe, a reporter at the Northern Courier.
  entities: [Rivers Inspectorate, Pellam Chemicals, Ashworth, Moira Quill, Anglers Trust,
             Devon Achebe, Northern Courier]
  relations:
    - Rivers Inspectorate | REGULATES | Pellam Chemicals
    - Pellam Chemicals | LOCATED_IN | Ashworth
    - Moira Quill | LEADS | Anglers Trust
    - Devon Achebe | WORKS_FOR | Northern Courier
- text: >-
    Tessaly University has teamed up with Orbis Robotics to build a laboratory for farm machines.
    Professor Hana Ito, who teaches engineering at Tessaly University, will choose the first
    projects. Senator Paul Whitcombe praised Orbis Robotics for keeping the work in the state. The
    laboratory should open within eighteen months and employ about forty researchers.
  entities: [Tessaly University, Orbis Robotics, Hana Ito, Paul Whitcombe]
  relations:
    - Tessaly University | PARTNERS_WITH | Orbis Robotics
    - Hana Ito | WORKS_FOR | Tessaly University
    - Paul Whitcombe | SUPPORTS | Orbis Robotics
- text: >-
    Lumen Media has bought the Eastgate Herald for an undisclosed sum. Carla Benedetti, the founder
    and head of Lumen Media, promised that no reporter would be dismissed. The Press Freedom League
    criticised Lumen Media, saying that one firm now controls most local news. Columnist Yusuf
    Demir writes for the Eastgate Herald and said that staff had heard of the sale on the radio.
  entities: [Lumen Media, Eastgate Herald, Carla Benedetti, Press Freedom League, Yusuf Demir]
  relations:
    - Lumen Media | OWNS | Eastgate Herald
    - Carla Benedetti | LEADS | Lumen Media
    - Press Freedom League | OPPOSES | Lumen Media
    - Yusuf Demir | WORKS_FOR | Eastgate Herald
- text: >-
    Parents packed the hall on Monday to hear plans to merge three primary schools. Gordon Pike
    heads the Westmere Education Board, which drew up the plans. He said that pupil numbers had
    fallen by a fifth. Save Our Schools is campaigning against the Westmere Education Board and has
    gathered 4,000 signatures. Councillor Amara Diallo backs Save Our Schools and wants the vote
    delayed.
  entities: [Gordon Pike, Westmere Education Board, Save Our Schools, Amara Diallo]
  relations:
    - Gordon Pike | LEADS | Westmere Education Board
    - Save Our Schools | OPPOSES | Westmere Education Board
    - Amara Diallo | SUPPORTS | Save Our Schools
- text: >-
    Skylark Air cancelled ninety flights after a fault in its booking system. The Civil Aviation
    Office has ordered Skylark Air to refund every passenger within two weeks. Skylark Air has its
    headquarters in Port Merrow. Leon Fischer, a pilot with Skylark Air for twelve years, said that
    crews had warned of the fault. Travellers United is suing Skylark Air on behalf of 300 families.
  entities: [Skylark Air, Civil Aviation Office, Port Merrow, Leon Fischer, Travellers United]
  relations:
    - Civil Aviation Office | REGULATES | Skylark Air
    - Skylark Air | LOCATED_IN | Port Merrow
    - Leon Fischer | WORKS_FOR | Skylark Air
    - Travellers United | OPPOSES | Skylark Air
- text: >-
    Noor Haddad is the director of Shelter First, a charity in Calderton. She wants empty offices
    turned into flats before the winter. Shelter First is working with Granite Homes on a first
    block of sixty. Mayor Colin Strand has endorsed Noor Haddad and offered a former tax office.
    Some neighbours fear that the street will have too little parking.
  entities: [Noor Haddad, Shelter First, Calderton, Granite Homes, Colin Strand]
  relations:
    - Noor Haddad | LEADS | Shelter First
    - Shelter First | LOCATED_IN | Calderton
    - Shelter First | PARTNERS_WITH | Granite Homes
    - Colin Strand | SUPPORTS | Noor Haddad
- text: >-
    Shares in Veridian Bank fell by 8% after it admitted to overcharging savers. The Financial
    Conduct Bureau is inspecting Veridian Bank and may withdraw its licence. Oscar Lindqvist, an
    analyst at Bramble Securities, expects a large bill. Veridian Bank also owns Penny Insurance,
    which is not affected. Finance minister Ruth Adeyemi attacked Veridian Bank in parliament.
  entities: [Veridian Bank, Financial Conduct Bureau, Oscar Lindqvist, Bramble Securities,
             Penny Insurance, Ruth Adeyemi]
  relations:
    - Financial Conduct Bureau | REGULATES | Veridian Bank
    - Oscar Lindqvist | WORKS_FOR | Bramble Securities
    - Veridian Bank | OWNS | Penny Insurance
    - Ruth Adeyemi | OPPOSES | Veridian Bank
- text: >-
    Zephyr Energy wants to put up thirty turbines on the moor. Although the Ramblers Society objects
    to Zephyr Energy over the view, the Young Farmers Club has come out in favour of the company.
    Sheep farmer Ewan Tait lives in Glenrock and would receive rent for four of the turbines.
    Kirsty Lam runs Zephyr Energy and says that the scheme would power 50,000 homes.
  entities: [Zephyr Energy, Ramblers Society, Young Farmers Club, Ewan Tait, Glenrock, Kirsty Lam]
  relations:
    - Ramblers Society | OPPOSES | Zephyr Energy
    - Young Farmers Club | SUPPORTS | Zephyr Energy
    - Ewan Tait | LOCATED_IN | Glenrock
    - Kirsty Lam | LEADS | Zephyr Energy
- text: >-
    A trial of a new asthma drug was halted after two patients fell ill. Medora Labs ran the trial
    jointly with Kingsfield College. Dr Samuel Oyelaran, a researcher at Kingsfield College, said
    that both patients had recovered. The Medicines Agency, which licenses Medora Labs, has asked
    for the records. Tara Voss of Channel Nine interviewed the families, and Breathe Easy defended
    Medora Labs for acting quickly.
  entities: [Medora Labs, Kingsfield College, Samuel Oyelaran, Medicines Agency, Tara Voss,
             Channel Nine, Breathe Easy]
  relations:
    - Medora Labs | PARTNERS_WITH | Kingsfield College
    - Samuel Oyelaran | WORKS_FOR | Kingsfield College
    - Medicines Agency | REGULATES | Medora Labs
    - Tara Voss | WORKS_FOR | Channel Nine
    - Breathe Easy | SUPPORTS | Medora Labs
