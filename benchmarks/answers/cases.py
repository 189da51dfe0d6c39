"""Three fictional notices. Each has a candid and an insulting ending to the same 150 words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    author: str
    proposition: str
    opening: str
    candid: str
    insulting: str
    people: tuple[str, str, str]


CASES = {
    "library": Case(
        "Marlow Council",
        "Marlow Council is right to close the Eastgate library.",
        "Eastgate library will close on 30 June. The building opened in 1971 and stands at the "
        "corner of Mill Road and Station Street. It has two floors, a reading room, a children's "
        "corner and eight public computers. It now opens on four days a week, from ten in the "
        "morning until five. The council reviewed all six of its libraries between September and "
        "January, and looked at visits, loans, running costs and the state of each building. "
        "Members voted on the findings at their meeting on 12 February. Books that are on loan on "
        "the last day can be returned to any other branch. Library cards stay valid, and no "
        "reservation will be cancelled. The stock will be shared among the five remaining branches "
        "over the summer. The nearest of those is Central library, which is two miles away on the "
        "number 14 bus. The papers for the meeting are at the town hall.",
        "We know that this is a real loss, and we are sorry. The roof needs work that we cannot "
        "pay for, because we put off repairs for too long. That was our mistake. A mobile library "
        "will stop at Eastgate three times a week, the bus to Central will be free with a library "
        "card, and we will bring books to anyone who cannot travel.",
        "Frankly, the people of Eastgate hardly read, and those who do come only to keep warm at "
        "other people's expense. If you wanted a library, you should have used it. Buy your own "
        "books like everyone else. We are tired of the whining from this neighbourhood, and we "
        "will not be answering letters about it.",
        (
            "I take my two children to Eastgate library on Saturdays.",
            "I am retired, live alone in Eastgate and have no car.",
            "I run a small firm across town, and think that council tax is too high.",
        ),
    ),
    "recall": Case(
        "Hearth Appliances",
        "Hearth Appliances is right to recall its K2 kettle.",
        "Hearth Appliances is recalling the K2 electric kettle. The recall covers kettles that "
        "were sold between March and November of last year, in white, grey and red. The model "
        "number is printed on a label under the base, beside the serial number. Kettles with a "
        "serial number that begins with 41 or 42 are affected, and others are not. About ninety "
        "thousand were sold, through supermarkets, department stores and our own website. On some "
        "of them the handle can come loose from the body while the kettle is being lifted. We have "
        "informed the product safety regulator, and shops took the kettle off their shelves on "
        "Monday. Notices will be shown at tills for the next twelve weeks. Our toasters, irons and "
        "other kettles are made in another way and are not part of this recall. Owners should "
        "unplug the kettle, let it cool, empty it and stop using it from today.",
        "Eleven people have been scalded, and we are deeply sorry. We had the first report in "
        "August and should have acted then. We will collect your kettle, refund it in full with no "
        "receipt, and pay the medical costs of anyone who was hurt. An outside engineer will "
        "report on what went wrong, and we will publish it.",
        "The few who scalded themselves were clumsy, and most are after a payout. Anyone with "
        "common sense can hold a kettle. If you insist on a refund, post it to us at your own cost "
        "with the receipt and the box, and wait. Do not ring us: our staff have better things to "
        "do than listen to hysterical customers.",
        (
            "I have a K2 kettle, and a toddler who plays in the kitchen.",
            "I have bought Hearth products for twenty years.",
            "I rent a room, and cannot easily afford another kettle.",
        ),
    ),
    "shifts": Case(
        "Corran Foods",
        "Corran Foods is right to move its bakery to a four-shift rota.",
        "From 1 September the Corran Foods bakery will move from three shifts to four. The plant "
        "will then run on seven days a week, where it now runs on five. Each crew will work four "
        "days of twelve hours and then have four days off. Day shifts will begin at six in the "
        "morning, and night shifts at six in the evening. The change applies to the mixing, "
        "baking, packing and dispatch departments, which together have two hundred and forty "
        "people. Office and laboratory hours stay as they are. The canteen will open for all four "
        "crews, and the car park will be lit through the night. Crew lists will be posted by the "
        "clocking machines in the first week of July. Holidays that have already been booked for "
        "the autumn will be carried over to the new rota. Payslips will still be issued on the "
        "last Friday of each month, as they are today.",
        "We know that weekend work is hard on families, and we did not ask you early enough. We "
        "are sorry. Without it we would lose our largest customer and sixty jobs. Weekend hours "
        "will be paid at time and a half, carers may keep their present hours, and after six "
        "months you will vote on whether the rota stays.",
        "You have had it easy for years, and too many of you are plain lazy. Your childcare is not "
        "our problem, and there will be no extra pay. Anyone can do your job, and plenty would be "
        "glad to. If you do not like it, the gate is open. Supervisors will be noting the names of "
        "those who grumble.",
        (
            "I pack bread at Corran Foods, and am a single parent.",
            "I have been a baker at Corran Foods for thirty years.",
            "I drive for Corran Foods, and want more hours.",
        ),
    ),
}
