# Ten entity types and eight edge types, each with attributes, as `set_ontology` sends them.
entity_types:
  - name: Politician
    description: An elected or appointed holder of public office.
    properties:
      - {name: office, type: Text, description: The office held}
      - {name: party, type: Text, description: Their political party}
  - name: Executive
    description: A senior manager or founder of a business.
    properties:
      - {name: job_title, type: Text, description: Their title at work}
      - {name: age, type: Int, description: Age in years}
  - name: Journalist
    description: A reporter, editor or columnist.
    properties:
      - {name: beat, type: Text, description: The subject that they cover}
  - name: Person
    description: Any individual who fits no more specific type.
    properties:
      - {name: occupation, type: Text, description: What they do for a living}
      - {name: age, type: Int, description: Age in years}
  - name: Company
    description: A business that sells goods or services.
    properties:
      - {name: industry, type: Text, description: What it sells}
      - {name: employees, type: Int, description: How many people it employs}
  - name: GovernmentAgency
    description: A ministry, council, regulator or other public authority.
    properties:
      - {name: remit, type: Text, description: What it is responsible for}
  - name: University
    description: A university, college or research institute.
    properties:
      - {name: students, type: Int, description: How many students it has}
  - name: MediaOutlet
    description: A newspaper, broadcaster or news site.
    properties:
      - {name: medium, type: Text, description: "Print, radio, television or online"}
  - name: Organization
    description: Any union, charity, campaign or other body that fits no more specific type.
    properties:
      - {name: purpose, type: Text, description: What it exists to do}
      - {name: members, type: Int, description: How many members it has}
  - name: Place
    description: A town, region, country or site.
    properties:
      - {name: population, type: Int, description: How many people live there}
edge_types:
  - name: WORKS_FOR
    description: A person is employed by an organisation.
    properties: [{name: role, type: Text, description: The job}]
    source_targets: &people
      - {source: Politician, target: Entity}
      - {source: Executive, target: Entity}
      - {source: Journalist, target: Entity}
      - {source: Person, target: Entity}
  - name: LEADS
    description: A person heads, chairs or runs an organisation.
    properties: [{name: title, type: Text, description: Their title as its head}]
    source_targets: *people
  - name: SUPPORTS
    description: One party backs, praises or defends another.
    properties: [{name: issue, type: Text, description: What the support is about}]
    source_targets: [{source: Entity, target: Entity}]
  - name: OPPOSES
    description: One party criticises, sues or campaigns against another.
    properties: [{name: issue, type: Text, description: What the dispute is about}]
    source_targets: [{source: Entity, target: Entity}]
  - name: REGULATES
    description: An authority licenses, inspects or fines a body.
    properties: [{name: measure, type: Text, description: The action taken}]
    source_targets: [{source: GovernmentAgency, target: Entity}]
  - name: OWNS
    description: One party owns or has bought another.
    properties: [{name: share, type: Float, description: The percentage owned}]
    source_targets:
      - {source: Entity, target: Company}
      - {source: Entity, target: MediaOutlet}
  - name: PARTNERS_WITH
    description: Two organisations work together.
    properties: [{name: project, type: Text, description: What they work on}]
    source_targets:
      - {source: Company, target: Entity}
      - {source: University, target: Entity}
      - {source: Organization, target: Entity}
      - {source: GovernmentAgency, target: Entity}
  - name: LOCATED_IN
    description: A person or an organisation is based in a place.
    properties: [{name: since, type: Int, description: The year that it arrived}]
    source_targets: [{source: Entity, target: Place}]
