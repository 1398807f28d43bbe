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

# Words of everyday speech and programming.
EVERYDAY = """able across act activity actually add advice age ago agree allow almost alone along always amount answer
app appear apply approach area around ask available away back bad based become begin believe best better big bit book
bring bug business buy call care carry case cause certain chance change check child choice choose city class clear close
code come common company complete consider continue copy correct cost country couple course create current data day
decide default delete describe detail difference different difficult early easy edit effect end enjoy enough error
especially even event exactly example expect experience explain face fact fail family far fast faster favorite favourite
feel file finally find fine finish first fix focus folder follow free friend full fun function future game general get
give go good great group guess half hand happen hard head hear help high hold home hope hour house huge idea implement
important improve include information input instead interest issue job keep kid kind know large last late later learn
least leave less let level life line list little live long look lot love low main make matter maybe mean meet method
mind minute moment money month morning move name need never new next nice night note nothing notice number often old one
open opinion output part people perhaps person pick piece place plan play point possible pretty print probably problem
project provide put question quick quite raise rather read ready real reason recent recommend remember remove result
return right room run save say school second see seem sense set several share short show side similar simple since small
soon sorry sound special spend start step stop story strong stuff suggest support suppose sure take talk tell test think
thought three time tip today together tomorrow tonight top true try turn two type understand update use useful user
usually value wait walk want watch way week weekend well whole wish wonder word work world worry write wrong year
yesterday young"""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Words with which people put something right.
CORRECTING = """actually anymore changed corrected correction instead longer migrated moved now replaced switched update
wrong"""
ANNOUNCING = "actually correction update"  # as a first word, they leave no doubt
RETIRING = ("switched from", "moved from", "migrated from", "changed from", "instead of")  # before the old value

# Parts of the lines that matter most in a pasted log.
TROUBLE = (b"err", b"exception", b"fail", b"fatal", b"panic", b"warn", b"denied", b"refused", b"killed", b"timeout")
