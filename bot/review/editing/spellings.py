"""Words that have one right spelling whatever the sentence."""

# Not "its", "were", "well", "ill", "id" or "lets", which are words as they stand.
APOSTROPHES = {
    word.replace("'", "").lower(): word
    for word in """aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't
    wasn't weren't won't wouldn't I'm I've here's that's there's they're what's you're""".split()
}

MISSPELLINGS = dict(
    pair.replace("_", " ").split(":")
    for pair in """pls:please plz:please bcoz:because bcz:because coz:because cuz:because
    wanna:want_to iam:I_am alot:a_lot atleast:at_least aswell:as_well
    accomodate:accommodate acheive:achieve achive:achieve allready:already alredy:already
    appriciate:appreciate basicly:basically becasue:because becuase:because beacuse:because
    begining:beginning beleive:believe coloumn:column completly:completely
    definately:definitely diffrent:different doesent:doesn't dosen't:doesn't dosent:doesn't
    dosnt:doesn't enviroment:environment everytime:every_time explaination:explanation
    folowing:following follwing:following fucntion:function funtion:function guidence:guidance
    occured:occurred occuring:occurring occurence:occurrence paramter:parameter probelm:problem
    realy:really recieve:receive recieved:received recieving:receiving retreive:retrieve
    retrive:retrieve seperate:separate seperated:separated seperately:separately similiar:similar
    somthing:something succesful:successful succesfully:successfully sucessfully:successfully
    teh:the tryed:tried untill:until usefull:useful wich:which wierd:weird
    writting:writing""".split()
)

# Not names that are also words, keywords or everyday commands: Go, React, Swift, git, npm.
NAMES = {
    name.lower(): name
    for name in """Android AngularJS API APIs C# C++ CSS CSV Django Firebase Firefox GitHub GUI HTML
    HTML5 IntelliJ iOS iPad iPhone Java JavaFX JavaScript jQuery JSON Kotlin Laravel Linux macOS
    MATLAB MongoDB MySQL PHP PostgreSQL PowerShell Python SQL SQLite TypeScript Ubuntu VBA
    WordPress Xcode XML YouTube""".split()
}

# Words that start sentences and are not names in a program.
OPENERS = frozenset(
    """a actually after all also although am an and any anyone are as at basically because before
    below but can could currently did do does every everything for from has have here how however
    if in is it its let maybe my no now on once one our please right should since so some sometimes
    that the then there these they this those to unfortunately we what when whenever where which
    while why will with would you your aren't can't don't doesn't here's isn't it's let's that's
    there's we're what's""".split()
)
