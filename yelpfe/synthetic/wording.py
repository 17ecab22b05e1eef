"""The sentences that reviews are made of.

A `{slot}` takes one of its `PHRASES`. Two slots are special: `{offering}` takes something that the kind of business
sells, and `{rare}` takes a made-up word. Praise and complaints both also occur negated, so that word pairs tell
more than single words.
"""


def _alternatives(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split("|"))


PHRASES = {
    "superb": _alternatives(
        "amazing | outstanding | perfect | wonderful | fantastic | superb | excellent | incredible | AMAZING | flawless"
    ),
    "good": _alternatives("good | great | nice | solid | enjoyable | satisfying | lovely | impressive | well done"),
    "middling": _alternatives("okay | average | fine | ordinary | decent | passable | so-so | forgettable | uneven"),
    "bad": _alternatives("bad | disappointing | poor | mediocre | sloppy | overpriced | underwhelming | rushed"),
    "awful": _alternatives("terrible | awful | horrible | dreadful | disgusting | unacceptable | AWFUL | appalling"),
    "kind": _alternatives("friendly | attentive | helpful | welcoming | polite | patient | cheerful | quick"),
    "unkind": _alternatives("rude | slow | careless | dismissive | unfriendly | distracted | impatient | grumpy"),
    "very": _alternatives("very | really | truly | quite | pretty | honestly | simply | just"),
    "staff": _alternatives("staff | manager | owner | cashier | crew | server | waiter | waitress | host"),
    "aspect": _alternatives("service | atmosphere | value | music | seating | décor | selection | location"),
    "companion": _alternatives(
        "my sister | my brother | a coworker | my parents | two friends | my partner | the kids | our neighbor"
    ),
    "when": _alternatives(
        "on Monday | on a rainy Tuesday | last Friday | on Saturday | on Sunday | after work | around noon | last week"
        " | before a concert | in early March | over the holidays | on a whim"
    ),
    "landmark": _alternatives("library | river | station | park | museum | stadium | campus | old mill | market"),
    "number": _alternatives("10 | 12 | 15 | 20 | 25 | 30 | 40 | 45"),
}

# From the tone of a one-star review to that of a five-star one.
OPINIONS = (
    (
        "The {offering} was {very} {awful}.",
        "The {staff} was {unkind}, and the {aspect} was {awful}.",
        "We waited {number} minutes for the {offering} and nobody apologized!",
        "I will never come back, and I can't recommend the {offering}.",
        "The {offering} is never {good} and always {bad}.",
        "The {staff} is always {unkind} and never {kind}.",
        "I expected {superb} and got {awful}.",
        "Why is the {staff} so {unkind}? I asked for a refund.",
        "1 star, and only because the {offering} can't get zero.",
    ),
    (
        "The {offering} was {very} {bad}.",
        "The {offering} was not {good} at all.",
        "The {offering} was {bad}, not {good}.",
        "The {staff} was {unkind}, not {kind}.",
        "For ${number} I wanted to love the {offering}, but it was {bad}.",
        "The {aspect} used to be {good} and has become {bad}.",
        "The {offering} is not worth the trip.",
        "We will probably not come back with {companion}.",
        "I would not recommend the {offering} to a friend.",
    ),
    (
        "The {offering} was {very} {middling}.",
        "The {offering} was not {awful}, but not {superb} either.",
        "The {aspect} is {good}, though the {offering} is only {middling}.",
        "One {staff} was {kind} and another was {unkind}.",
        "It will do if you are near the {landmark} and need the {offering}.",
        "I have mixed feelings about the {aspect}.",
        "I might come back and give the {offering} another chance.",
        "Nothing special, just a place where the {aspect} is {middling}.",
    ),
    (
        "The {offering} was {very} {good}.",
        "The {offering} was not {bad} at all.",
        "The {offering} was {good}, not {bad}.",
        "The {staff} was {kind}, not {unkind}.",
        "I liked the {offering}, and ${number} is a fair price.",
        "The {aspect} used to be {bad} and has become {good}.",
        "The {offering} is worth the trip.",
        "We will probably come back with {companion}.",
        "I would recommend the {offering} to a friend.",
    ),
    (
        "The {offering} was {very} {superb}!",
        "The {staff} was so {kind}, and the {aspect} was {superb}.",
        "I love this place: the best {offering} I have had in years!",
        "I can't wait to come back with {companion} 😊.",
        "The {offering} is always {good} and never {bad}.",
        "The {staff} is never {unkind} and always {kind}.",
        "I expected {awful} and got {superb}.",
        "Do not miss the {offering}, which I highly recommend.",
        "5 stars for the {offering} alone.",
    ),
)

# Sentences that say nothing about the stars.
REMARKS = (
    "I came here with {companion} {when}.",
    "We stopped in {when} and asked for the {offering} and the {offering}.",
    "It is on {rare} street, about {number} minutes from the {landmark}.",
    'They call their {offering} the "{rare}".',
    "I went for the {rare} {offering}, while {companion} chose the {offering}.",
    "The sign by the door said {rare}, which the {staff} told us means {rare}.",
    "We’d heard about the {offering} from {companion} at the {rare} festival.",
    "There is parking behind the {landmark}, next to the {rare} building.",
    "The {offering} and the {offering} came to about ${number} (before tax).",
    "Most people seem to come for the {offering} or the {rare} special.",
)

# What follows a sentence: now and then a new paragraph.
GAPS = (" ",) * 9 + ("\n\n",)

NAME_ADJECTIVES = _alternatives(
    "Amber | Brisk | Copper | Crooked | Dusty | Gilded | Hollow | Humming | Indigo | Lopsided | Mossy | Nimble"
    " | Pewter | Quiet | Rambling | Sleepy | Tall | Velvet | Wandering | Woolly"
)
NAME_NOUNS = _alternatives(
    "Acorn | Anvil | Badger | Barge | Comet | Compass | Ferry | Heron | Kettle | Ladder | Lantern | Marmot"
    " | Otter | Pebble | Quill | Sparrow | Thimble | Trellis | Walrus | Windmill"
)
STREET_TYPES = ("St", "Ave", "Blvd", "Rd", "Way")
