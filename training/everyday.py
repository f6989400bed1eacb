"""Small talk, and facts with questions that share few words with them. Written and labelled by a model."""

SMALL_TALK = """\
hi there|Yo, what's up?|Good evening|Morning! Sleep well?|How's it going?|Hey you|Long time no see!|Howdy
thanks a lot|Cheers, that helps|Much appreciated|Thank you, you're the best|No problem|Don't mention it
ok|Alright then|Sure|Yep|Makes sense|I see|Fair enough|Right, understood|Hmm, interesting|Oh wow
Cool, cool|Awesome!|Perfect, thanks|That's nice|lol|Ha, good one|Oops, my bad|Excuse me|Nope|Not really
Bye for now|Talk soon|Good night!|Have a lovely day|Take care|See you tomorrow|Gotta go|Be right back
Can you hear me?|Testing, testing|Go on|One second|Let me think|Tell me a joke|Who are you?|What can you do?
It's raining again|Lovely day, isn't it?|So cold out today|I'm fine, and you?|Not much, just bored
Happy Friday!
""".replace("\n", "|").split("|")[:-1]

REPLIES = (
    "Noted.",
    "Got it!",
    "Okay, I will remember that.",
    "Thanks for telling me.",
    "I see.",
    "Understood.",
)

FACTS = dict(
    line.split("|")
    for line in """\
I adopted a parrot last spring|Do I have pets?
I'm allergic to peanuts|Which foods must I avoid?
I work night shifts as a nurse|What is my job?
We moved to Lisbon in March|Which city do I live in?
I drive an old Volvo|What car do I have?
My daughter Noor is turning six|How old is my kid?
I play the cello in a quartet|Am I into music?
I haven't eaten meat for years|Suggest a dinner recipe for me
My desk is on floor 9|Where do I sit at the office?
I studied geology at Leeds|What is my degree in?
I take 10 mg of lisinopril daily|Which medication am I on?
I always book the aisle|What seat do I like on a plane?
Our anniversary is on 12 June|When did we get married?
I write most of my code in Rust|Which programming language do I use?
I'm training for the Berlin marathon|What sport do I do?
My landlord is Mr Okafor|Who do I pay rent to?
Call me Sam|What's my name?
I can't stand horror films|Pick a movie for us
I grew up speaking Tamil|What is my native language?
The wifi password is heron-42|How do I get on the internet here?
I take my espresso without sugar|How do I like my coffee?
My budget for the trip is 900 euros|How much can I spend on the holiday?
I wear size 43 boots|Which shoes would fit me?
My sister Ines is a pilot|Do I have siblings?
The report is due on Friday|What is my deadline?
I support Celtic|Which football club do I follow?
I have a bad left knee|Any injuries you should know about?
My favourite colour is teal|What shade should I paint my room?
I bank with Monzo|Where is my money kept?
I'm reading Middlemarch|Which book am I on?
""".splitlines()
)
