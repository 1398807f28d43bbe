"""What search knows of English beyond its stemmer."""

# Words that say nothing of a subject. They are indexed, and asked for only when a query has no others.
FILLER = """a about above after again all already also am an and another any anything are as at be because been before
being below both but by can cannot could did do does doing done during each either else ever every everything few for
from had has have having he hello her here hers herself hey hi him himself his how however i if in into is it its itself
just like many may me might mine more most much must my myself no nor not now of off ok okay on once only onto or other
our ours out over own please really same shall she should so some someone something still such than thank thanks that
the their theirs them themselves then there these they thing things this those though through to too under until up upon
us very was we were what when where whether which while who whom whose why will with within would yes yet you your yours
yourself dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt havent hasnt hadnt"""

# Forms that no suffix rule leads back to their word, each after that word.
IRREGULAR = """become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,\
child children,choose chose chosen,come came,deal dealt,draw drew drawn,drink drank drunk,drive drove driven,\
eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,\
forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone goes,grow grew grown,hang hung,\
hear heard,hide hid hidden,hold held,index indices,keep kept,know knew known,lead led,learn learnt,lose lost,make made,\
man men,mean meant,meet met,mouse mice,override overrode overridden,overwrite overwrote overwritten,pay paid,\
person people,rebuild rebuilt,rewrite rewrote rewritten,ride rode ridden,run ran,say said,see saw seen,seek sought,\
sell sold,send sent,shoot shot,show shown,sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,\
stand stood,steal stole stolen,stick stuck,swim swam,take took taken,teach taught,tell told,think thought,\
throw threw thrown,understand understood,wake woke woken,wear wore worn,win won,woman women,write wrote written"""

# Words of everyday speech and programming. A small store cannot tell that they are common, so this list does.
EVERYDAY = """able actually add allow always app ask back bad better big bit bug call case change check class code come
create current data day default different easy end enough error even example fail feel file find fine first fix folder
function get give go good great happen help idea instead issue keep kind know last later let line list little long look
lot love make maybe mean method move name need never new next nice note number old one open part people place point
problem project put quick read recent remove return right run say see seem set show simple small start stop stuff sure
take talk tell test think time today try turn two type update use user usually value want way week well work write wrong
year"""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Words with which people put something right.
CORRECTING = "actually anymore changed corrected correction instead longer moved now replaced switched update wrong"

# Parts of the lines that matter most in a pasted log.
TROUBLE = (b"rror", b"ERR", b"xception", b"ail", b"FAIL", b"atal", b"FATAL", b"panic", b"WARN", b"denied", b"refused")
