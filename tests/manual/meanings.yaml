# What each setting and study key means. `python -m tests.manual.reference` joins these to the
# names, types, limits and defaults in the code. A default in words comes second in a pair.
settings:
  llm_url: ["An OpenAI-compatible server, or several with commas between them. It may end in `/v1` or not.", embedded]
  llm_model: ["With a URL, the model to ask for. With none, the path of a `.gguf` file, or a Granite 3.3 or SmolLM2 checkpoint by name or folder, which is quantised to Q4_0 on first use.", "the first server's only model, or `ibm-granite/granite-3.3-2b-instruct`"]
  llm_api_key: Sent as a bearer token.
  llm_context: ["Lowers the context length, or gives it where the server does not. It must be at least 2,048.", "the server's, or else 4,096; 16,384 for the embedded one"]
  llm_tier: ["Overrides the choice of [tier](method.md#tiers).", by the model]
  llm_concurrency: The most requests in flight. Below it, [the limit adapts](operating.md#concurrency). The embedded server always gets one.
  llm_timeout: Seconds for one request.
  reader_cases: ["A YAML file of cases for [the reader gate](method.md#the-reader-gate).", five of its own]
  embed_url: [An OpenAI-compatible embeddings server., in process]
  embed_model: ["A name or a folder. With a URL, the name that is sent to the server.", "`sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`"]
  embed_api_key: Sent as a bearer token. `greenroom embed serve` needs it to listen beyond loopback.
  rerank_url: ["A server with vLLM's `/v1/rerank`, for the Zep API's `cross_encoder`.", in process]
  rerank_model: ["A name or a folder, loaded on first use. With a URL, the name that is sent to the server.", "`cross-encoder/ms-marco-MiniLM-L6-v2`"]
  rerank_api_key: Sent as a bearer token.
  graph_url: ["FalkorDB, as `redis://`, `rediss://` or `unix://`.", embedded]
  graph_password: ["FalkorDB's password, if you keep it apart from the URL.", "the URL's"]
  keep_graphs: Leaves a finished study's graphs on that FalkorDB. Otherwise they are erased, and rebuilt if it plays more. The workbench keeps a study's until it is deleted.
  ray_address: The `host:port` of the head of [a Ray cluster](operating.md#a-ray-cluster).
  ray_token: The cluster's token. A cluster is not joined without one.
  outage_seconds: How long a study waits out an outage before it [pauses](debate.md#pausing-and-resuming).
  api_key: "[The first admin's key](operating.md#keys-and-roles) for `greenroom serve`."
  upload_mb: The largest document or study that the workbench takes.
  studies_at_once: How many studies the workbench runs side by side. Each has its own `GREENROOM_LLM_CONCURRENCY`.
  zep_extraction: ["[The extractor](zep.md#how-a-graph-is-built) for every graph of the Zep API.", by the tier]
  home: ["Holds the workbench's studies and keys, the Zep API's graphs, measured rates, models' records, and the work of `greenroom ingest`.", "the user's data folder"]
  models: A folder in which a model `org/name` is looked for first.
  offline: Forbids fetching a model.
  allow_public: Allows a service at any public address.
  allow_hosts: Hosts of yours that have public addresses, with commas between them. Any other such URL is refused.
  cuda_compatibility: Lets `greenroom llm serve` run on data-centre GPUs whose driver is older than 580.
StudyFile:
  question: The report's title, and the analyst's question. Agents are not told it.
  agents: [The size of the cast., "24, or twice the stakeholders that you name if that is more"]
  archetypes: Plays [only so many of the public](debate.md#a-public-too-large-to-play), and infers the rest.
  people: [The most members of the public who read in the pretest., "the tier's"]
  audience: "[The public](testing-drafts.md#audiences). A file's name or a sentence is enough."
  proposition: [The statement that polls ask about., "[drawn from the drafts](method.md#the-proposition)"]
  pretest_only: Stops at the first reactions, as `greenroom pretest` does.
  rounds: [The length of a run. Give this or `hours`., "72 hours, or the game's own"]
  seed: Sets every random draw, and every request's seed.
  replicates: The runs of each variant, each with its own draws.
  token_budget: The study pauses once its prompts and replies have used this many tokens.
  sensitivity: Also plays [a friendlier and a more hostile public](debate.md#more-replicates-and-other-publics).
  platforms: Where agents meet. A game must be the only one.
  network: How ties are drawn, and how posts cross them.
  mind: Agents' memory, mood and prompts.
  clock: Simulated time. A game has its own.
  block: Words or phrases, matched whole and in any letter case. An agent's post that has one is withheld and counted, and only its author's diary has the text. Your own events, and the engine's notice of a meeting, are not checked.
  models: "[A model for each stage](debate.md#several-models)."
  microblog: The settings of [the microblog](method.md#the-microblog).
  forum: The settings of [the forum](method.md#the-forum).
  square: The settings of [the square](method.md#the-square).
  backchannel: The settings of [the backchannel](method.md#the-backchannel).
  commons: The settings of [the commons](games.md#the-commons).
  workshop: The settings of [the workshop](games.md#the-workshop).
  version: The file's [format](interface.md#stored-formats).
  documents: Files or folders. A path alone is a public one. They are required, unless there are drafts or a game.
  open_question: Drops the proposition, stances and polls. The report then answers `question` from the events.
  language: ["What agents write in, as an English name or a code.", "the documents'"]
  hours: The length of a run, in simulated hours.
  poll_every: [Rounds between polls. There is always one at the start and one at the end., three to nine polls in all]
  ontology: [An ontology file., designed by the model]
  cast: Who takes part.
  announcement: When and by whom the variants' drafts are published.
  opening_posts: Posts that are there before round 1, in every variant.
  events: What happens in every variant.
  variants: ["By name, [what differs](debate.md#variants).", "one, called `baseline`"]
AudienceEntry:
  file: A table of people or of segments, or a YAML file with `segments`.
  description: A sentence, or segments with their shares.
  segment_by: Up to three columns of the table, whose values make the segments.
NetworkRules:
  shape: A Watts-Strogatz ring, or preferential attachment, in which the influential become the hubs.
  degree: The mean number of friends, rounded down to an even one.
  rewiring: In a small world, the share of ties that are long.
  homophily: At 0 friends are random, and at 1 they nearly all share a side and a segment.
  stakeholders_followed: By each member of the public, drawn by influence.
  edges: A file of ties, in place of the five keys above. If it has any tie between two stakeholders, it replaces those from the graph too.
  mutual: Whether each tie in that file also holds the other way.
  exposure: "[How a post crosses ties](method.md#ties)."
  threshold: [For the linear threshold., drawn evenly for each agent and post]
  plasticity: How far one interaction moves a tie.
MindRules:
  prompt_tokens: [The most tokens for an agent's own part of a prompt. The background and the drafts do not count., what the context leaves]
  memories: [The experiences recalled for a turn or a poll., "the tier's, or 10 in a game"]
  half_life_hours: How fast a memory's recency fades.
  reflect_every: Rounds between an agent's reflections. 0 is never.
  daily_goal: Whether an agent rewrites its goal each simulated day.
  mood: The share of the way to an extreme that one act moves a mood.
  drift: How far one act moves a trait.
  focus: With impulses, whether an answer is written without the rest of the feed in sight, since a small model blends what it sees. The square always shows all of its posts.
  guardedness: With impulses, how much less the outnumbered speak under their own names. At 0, agents are also not reminded that their name is on show.
  repetition: The share of a post's pairs of words that may come from one earlier post. 1 turns the check off, as a game does.
  longest_exchange: The most posts in a row between two agents.
  impulses: ["Weights for [dice that narrow an agent's actions](method.md#impulses).", only in the `compact` tier]
Impulses:
  write: To post.
  answer: To reply, quote or comment.
  react: To like, repost, vote, follow or do nothing.
  withdraw: To unfollow, mute or do nothing.
  search: To search.
Clock:
  minutes_per_round: The simulated length of a round.
  start: When round 1 opens, in local time unless it has an offset.
  timezone: An IANA name, such as `Europe/Rome`. Days and hours are local.
  hourly_activity: ["From midnight. An agent wakes with the chance of its own activity times the hour's. The default is an assumption.", "0.05 at night, and 1 at 09:00 and 19:00"]
MicroblogRules:
  share: Against the other platforms' shares, the chance that a turn is taken here.
  feed: [The posts shown., "the tier's"]
  window_hours: How long a post or repost stays on offer. Only an account's latest eight do.
  discovery: Recent posts and reposts, drawn from anyone, that compete for the feed. With 0, posts travel along ties alone.
  follows: In a post's score, the weight of the strength of the tie that carried it.
  interests: The weight of each of the reader's interests, up to two, that shares a word's stem with the post.
  popularity: The weight of half the sum of ln(1 + responses), the author's influence and its reputation.
  recency: The weight of a value that starts at 1 and halves each hour.
  echo_chamber: Added for an ally's post, and taken off for an adversary's.
ForumRules:
  share: Against the other platforms' shares, the chance that a turn is taken here.
  page: [The posts shown., "the tier's"]
  hot_hours: A thread's heat is log10(1 + points), less one for each such span of its age. After four spans it is off the page.
  comments: A thread is cut to its first post, the post answered, and this many others. Those are the chain between the two, and then the best. Without impulses, the thread of the page's first post takes the places of up to half of the page.
SquareRules:
  share: Against the other platforms' shares, the chance that a turn is taken here.
  last: [The posts shown., "the tier's"]
BackchannelRules:
  every: Rounds between meetings. Each is held with the chance of the hour's activity.
  meetings: The pairs in such a round. Those with a strong tie, friend or foe, meet most.
  table: "Cells of [the table](method.md#the-backchannel) to replace, by your intent and then theirs: `{deceive: {cooperate: {trust: -9, reputation: 1}}}`."
Payoff:
  trust: The change in the other's trust in you.
  reputation: The change in your reputation.
CommonsRules:
  description: ["The story of the place, which every agent reads.", a plain one]
  zones: By name. Everyone starts in the first.
  needs: The units that each agent uses in a day.
  kit: What each agent starts with.
  carry: The most that is gathered, bought or sold in one round.
  prices: ["In coins. Any good that you invent needs one, and is only for selling.", "food 2, water 2, medicine 6"]
  purse: Each market's coins at the start.
  ration: The most of each good that an agent may gather in a day.
  detection: The chance of being caught over the ration.
  fine: In coins, or as many as the agent has.
  equal_traits: Whether every trait starts at one half, where a cast file does not give it.
  table: As for the backchannel.
Zone:
  paths: The zones next to this one. Each path runs both ways.
  stocks: By good.
  finds: By good, the chance that a search here turns up one.
  market: Whether its stocks are for sale. They then cannot be gathered.
Stock:
  amount: At the start, and the most that it can grow to.
  renews: The share of what is left that is added each night.
  dries: The share by which the most that it can hold shrinks each night.
  dries_from: The first day on which it does.
Needs:
  food: Units a day.
  water: Units a day.
WorkshopRules:
  task: What the group has met to do.
  choices: By name, the options of each choice in a plan.
  facts: What the members know between them.
  shape: Who can talk to whom.
  trust: The chance that a fact which is passed on is believed.
  coordinator: Whether the first member alone may propose and amend.
  quorum: The share of members whose votes adopt a plan.
  facts_a_message: The most facts that one message can carry.
Fact:
  text: What agents are told.
  holder: ["The name of the member who knows it. It must be in the cast file, if there is one.", whoever holds fewest]
  forbids: By choice, one or more options. A plan breaks it by having one of them in every one of these choices.
  requires: By choice, one or more options. A plan breaks it by having any other in any of these choices.
DocumentEntry:
  path: A file or a folder.
  private: The stakeholders who alone know it.
  encoding: For a text file that is [not UTF-8](documents.md#encodings).
CastRules:
  file: "[A cast file](debate.md#editing-the-cast-ties-and-ontology)."
  most_stakeholders: [The most to take from the graph. Those that the study file names are always cast., "half the cast, or `archetypes` if that is fewer"]
  stakeholders: By name. Someone who is in no document needs a `bio`.
  segments: [The groups of the public., proposed by the model]
  lives: The most calls that are spent on writing the public's lives. Beyond that, members of one segment and stance share the life that is nearest in age, and it says nothing of a job or `bio` that they do not all have.
Profile:
  institution: Whether it is a body, and not a person.
  handle: Its pseudonym on the forum.
  age: In years.
  occupation: Its job, or its kind of body.
  bio: Who it is.
  stake: What it stands to gain or lose.
  stance: Where it starts on the proposition.
  reason: Why it starts there.
  goal: What it sets out to do.
  voice: How it writes.
  interests: Topics that lift a post in its feed.
  openness: A trait.
  conscientiousness: A trait.
  extraversion: A trait.
  agreeableness: A trait.
  neuroticism: A trait.
  activity: Its chance of taking a turn at the busiest hour.
  influence: It draws followers, and lifts the agent's posts.
  secrets: What it alone knows.
  model: The model that plays it.
  weight: How much it counts for in a group's mean.
Segment:
  name: What reports call it.
  share: Its size, against the other segments' shares.
  bio: What its members have in common.
  stances: [The share of each starting stance., "dealt in opposing pairs, so that it starts even"]
  ages: The youngest and the oldest.
  gender: For drawing names.
  interests: Topics that lift a post in its members' feeds.
  activity: Each member's chance of taking a turn at the busiest hour.
  model: The model that plays its members.
AnnouncementEntry:
  author: [Who issues the drafts., read from the drafts]
  path: The draft of every variant that gives none of its own.
  round: When it is published.
  platform: [Where it is posted., the first]
OpeningPost:
  text: The post.
  author: [Who wrote it., a member of the public]
  segment: The segment from which to draw its author.
  platform: [Where it is posted., the first]
EventEntry:
  round: The round at whose start it happens.
  author: Who makes a statement.
  text: A statement's words.
  announcement: A file with a statement's words.
  news: A piece of news.
  rumour: A rumour.
  to: ["Who is told the rumour: names, or one of `best_connected`, `least_connected` and `random`. Connection is the number of ties that carry an agent's posts at the time.", "`random`"]
  count: [How many those three take., "1"]
  segment: ["Where they take them from, which can be `Stakeholders`.", the public]
  platform: [Where it is posted., the first]
VariantEntry:
  commons: The keys of `commons` that differ in this variant.
  workshop: The keys of `workshop` that differ in this variant.
  events: What happens in this variant alone.
  announcement: The file of this variant's draft.
