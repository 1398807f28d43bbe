"""The English by which the extractor knows a lasting statement. Patterns see a sentence in lower case."""

from lorelog.engine.conversation import ASSISTANT, CONVENTIONS, DECISIONS, FINDINGS, FIXES, USER

PROPOSAL = "proposal"  # a decision, if the user's next words agree

_START = r"(?:^|[,:;(—–] ?| - |\b(?:and|but|so|please|pls|just|remember|remember to|make sure (?:you|to)|you should) )"
_REASON = r"\b(?:because|since|so that|so we|so it|as it|due to|instead of|rather than|over|to avoid|otherwise|given)\b"
_STANDING = r"from now on|from here on|going forward|in (?:the )?future|as a rule|for future reference|by convention"
_NOT_A_HABIT = (
    r"need|want|have|had|has|should|can|could|would|will|shall|may|might|must|are|were|was|is|be|do|did|does|don|didn"
    r"|just|still|also|really|already|now|get|got|see|saw|seem|know|think|thought|hit|made|make|went|found|ran|broke"
    r"|lost|left|said|took|sent|came|go|start|look|try|talk|finish|continue|begin|move|fix|add|again|mind|been|seen"
    r"|heard|knew|the|a|an|that|this|so|\w+ed|\w{2,}ing|\w+[^s\W]s"
)
_HABIT = rf"(?!(?:{_NOT_A_HABIT})(?![\w'])|\w+n't)[a-z-]+ \S"
_DO = r"(?!(?:mind|again|the|a|an|been|seen|had|got|was|thought|heard|knew|happy|good|nice|\w+[^e]ed|\w+[^s\W]s)\b)\w"
_TROUBLE = (
    r"(?:fail\w*|flak\w+|crash\w*|broke\w*|break\w*|hang\w*|hung|leak\w*|deadlock\w*|tim\w+ out|time-?outs?|errors?"
    r"|bugs?|slow\w*|stale|duplicate\w*|dropp\w+|wrong|missing|empty|happen\w+|occur\w+|threw|throw\w+|panic\w*"
    r"|[45]\d\ds?)"
)
_BEHAVES = (
    r"(?:returns?|responds? with|requires?|expects?|accepts?|rejects?|ignores?|supports?|allows?|caps?|truncates?"
    r"|drops?|throws?|raises?|expires?|treats?|sends?|retries|paginates|defaults to|swallows|strips|limits|rate.limits"
    r"|(?:is|are) (?:\w+ )?(?:capped|limited|rate.limited|deprecated|paginated|case.sensitive|ignored|required"
    r"|idempotent|thread.safe|supported|returned|delivered|in (?:cents|utc|\w*seconds))|(?:rate )?limit (?:is|of))"
)
_OUTSIDE = r"\b(?:apis?|sdk|endpoints?|webhooks?|library|driver|upstream|vendor|provider|gateway)\b"
_SURPRISE = (
    r"\b(?:only|silently|unless|at most|no more than|maximum|instead of|rather than|even (?:if|when|on|for|though)"
    r"|undocumented|deprecated|not|\w+n't|never)\b"
)

# Who may say it, its topic, words of which the sentence has one (a quick first test), and its pattern. The first that
# fits decides. The assistant sets no conventions: it may only be repeating what a file or a web page told it.
RULES = (
    (
        (USER, ASSISTANT), FIXES, "cause culprit caused traced turns turned workaround fix solution trick",
        r"\broot cause(?: \w+){0,6}?(?: was| is|:)|\b(?:cause|culprit)(?: was| is|:)|\b(?:was|were|is|are) caused by\b"
        r"|\btraced (?:\S+ ){1,6}to\b|\bturn(?:s|ed) out\b|\b(?:the|a) (?:real |actual )?(?:fix|solution|workaround"
        r"|trick)(?: for(?: \S+){1,8}| here)? (?:was|is (?:to|\w+ing|`))|^(?:fix|workaround|solution):",
    ),
    (
        (USER, ASSISTANT), FIXES, "fixed resolved solved fixes around away",
        r"\b(?:fixed|resolved|solved|worked around)\b(?: \S+){0,10} by \w+ing\b|(?:\w+ing .*|which) (?:fixed|solved"
        r"|resolved|fixes) (?:it|this|that|the)\b|\bwent away (?:after|once|when)\b|^fixed: ",
    ),
    (
        (USER, ASSISTANT), FIXES, "problem issue bug reason leak crash race deadlock slowdown regression bottleneck",
        r"\bthe (?:real |actual |underlying )?(?:problem|issue|bug) was (?!fixed|resolved|reported|closed|opened|filed)"
        r"|\bthe (?:\S+ )?(?:leak|crash|race|deadlock|slowdown|regression|bottleneck) was (?:in|that|the|a|from)\b"
        rf"|\bthe reason\b.* {_TROUBLE} .*\b(?:was|is)\b",
    ),
    (
        (ASSISTANT,), FIXES, "because problem issue bug came come comes due",
        rf"\b{_TROUBLE}\b.* (?:because|due to|(?:came|comes?) from)\b|\bthe (?:real |actual )?(?:problem|issue"
        r"|bug)(?: is that|: )|\bfound the (?:bug|problem|issue)\W+\w",
    ),
    ((USER,), FIXES, "because", rf"\b(?:failed|broke|crashed|hung|(?:was|were) {_TROUBLE})\b.* because\b"),
    (
        (USER,), DECISIONS,
        "let lets we decided agreed chose settled went opted decision go going stick sticking switching",
        r"\b(?:let'?s|we'll|we will|we're|we are|i'm(?= going with| sticking| switching))(?: going to"
        r"| just)? (?:go(?:ing)? with|us(?:e|ing)(?! the (?:re\w+|time|same|debugger|next))|stick(?:ing)? (?:with|to)"
        r"|stay(?:ing)? (?:on|with)|switch(?:ing)?(?: \S+){0,5} to|standardi[sz]\w+|adopt\w*|migrating|dropping)\b"
        rf"|\b(?:let'?s|we'll|we will|we're|we are) (?:keep|stor|pin|drop|mov|not)\w* .*{_REASON}"
        r"|\b(?:we|i|team)(?:'ve| have| has)?(?: \w+ly| all)? (?:decided|agreed (?:to|on|that)|chose|settled on"
        r"|went with|opted)\b|\bwe(?:'ve| have)? (?:picked|dropped|standardi[sz]ed|(?:switched|moved"
        r"|migrated)(?: \S+){0,4} (?:to|from|off))\b|\bwe(?: will not| won't|'ll no longer| will no longer"
        r"|'re not going to) (?:support|use|be \w+ing|maintain)\b"
        rf"|\bdecision(?::| is\b)|^decided\b|{_START}(?:go with|stick (?:with|to)) (?!the plan|th\w+ \w+$)"
        r"|\bthe reason we \w+[^d\W] .* is\b",
    ),
    (
        (ASSISTANT,), DECISIONS, "agreed chose went opted picked decided settled decision because since",
        r"^(?:decision|decided):|\bwe(?:'ve)? (?:decided|agreed)\b"
        rf"|(?:^|\b(?:i|we)(?:'ve)? )(?:chose|went with|opted|picked|decided|settled on)\b.*{_REASON}"
        r"|\b(?:i (?:used|kept)|we'll (?:use|go with)|going with)\b.*\b(?:because|since)\b",
    ),
    (
        (ASSISTANT,), PROPOSAL, "recommend suggest d recommendation",
        r"\bi(?:'d| would)? (?:recommend|suggest)\b|\bi'd (?:go with|use|pick|choose)\b|\bmy recommendation\b",
    ),
    (
        (USER,), CONVENTIONS, "always never ever now here forward future rule rules convention policy standard style",
        rf"\b(?:{_STANDING})\b|{_START}(?:always|never|(?:don't|do not) ever) {_DO}"
        rf"|(?<!^they )(?<!^it )\b(?:we|i|should|must|(?:have|has|need|needs) to) (?:always|never) {_DO}"
        r"|\b(?:is|are) (?:always|never) (?:\w+ed|in|written|kept|run|built|sent|done|utc)\b|\balways (?:go|goes"
        r"|lives?|uses?)\b"
        rf"|\b\w{{2,}}s (?:always|never) (?!fail|pass|work|finish|complete|load|show|appear|arrive|crash|hang|time"
        rf"|seem|break){_DO}"
        r"|\b(?:convention|policy|rule|rule of thumb|our standard|house style)(?: here| for(?: \S+){1,4})?(?::"
        r"| is (?:that|to)\b)|\b(?:our|the team|team) (?:\w+ )?(?:convention|policy|rule|standard|style)s? (?:is"
        r"|are)\b",
    ),
    (
        (USER,), CONVENTIONS,
        "we rather want like expect important essential prefer preference project repo codebase team",
        rf"{_START}(?:(?:in|on|for) (?:this|our|the) \w+ |here |that )?we (?:only |all |usually |generally |don't "
        rf"|do not |no longer )?{_HABIT}"
        r"|\bwe (?:don't|do not) (?:do|allow|want (?:any|\w{3,}s\b))|\bit's (?:important|essential) (?:that|to)\b"
        r"|\bi'd rather .* than\b|\bi (?:\w+ly |much )?prefer\b|\bmy preference is\b|\bi(?:'d like| want| like"
        r"| expect) (?:all|every) (?!the|of)|\b(?:this|our|the) (?:project|repo|codebase|team) (?:only )?(?:uses"
        r"|follows|requires|targets|prefers|doesn't use)\b",
    ),
    (
        (USER,), CONVENTIONS, "use prefer avoid stop don do repo project codebase anywhere allowed",
        rf"(?:{_START}|^(?:for|in) (?:\S+ ){{1,4}})(?:(?:only )?use \S.*(?:\bnot\b|\bnever\b|instead of|rather than"
        r"|\bfor (?:all|every|any|new)|everywhere|because|since|in this (?:repo|project|codebase))|use (?!the |an? "
        r"|what|th\w+ |it |my |your )\S+(?: \S+)? (?:for|in|when) (?!th[ia]\w+|it\b|now)|only use|prefer \S.* (?:over"
        r"|to)|avoid (?:using|\w+s\b|`)|stop (?:using|\w+ing .*\b(?:every|all|everywhere)\b)|"
        r"(?:don't|do not) (?:use|mock|hard-?code|import|log|force.push"
        r"|push (?:directly |straight )?to|\w+ .*(?:by hand|directly|manually|generated|because|since"
        r"|without (?:asking|\w+ing)|unless|\b(?:past|above|beyond) \S*\d|anywhere|in this (?:repo|project"
        r"|codebase))))|\bi (?:don't|do not) (?:want|like) (?:any |you to use |\w{3,}s\b)|^no \S.* (?:in this (?:repo"
        r"|project|codebase)|anywhere|allowed)\b",
    ),
    (
        (USER,), CONVENTIONS, "must mustn",
        r"^(?!the \w+ must(?!.*\b(?:before|after|only|all|every)\b)|it must).*\bmust(?:n't)? (?!have (?:been|\w+ed)"
        r"|be (?:a|something|some)\b|admit|say)",
    ),
    (
        (USER,), CONVENTIONS, "should need needs have has go goes get gets follow belong",
        rf"{_START}(?:all|every|each|any|new) (?!i |you |we |of )(?:\S+ ){{1,5}}"
        r"(?:should|needs?|ha(?:ve|s) to|go(?:es)? (?:in|through|under|to)|gets?)\b"
        r"|^(?!the |th[ie]se? |its |my |users |results |things )(?:\S+ ){0,2}\w{3,}s (?:should|have to|need to"
        r"|go (?:in|through|under)|follow|belong)\b",
    ),
    (
        (USER,), CONVENTIONS, "get start end here",
        rf"{_START}(?:[a-z]+ )?(?<!the )(?<!my )(?!users|this|always)[a-z]{{2,}}s (?:get an? (?!error|\d)|(?:start"
        r"|end) with|are \S+ed here)",
    ),
    (
        (USER,), CONVENTIONS, "keep put name prefix store pin wrap",
        r"^(?:please )?(?:keep|put|name|prefix|store|pin|wrap) (?:all |new )?(?!th|an? |it|my |your )(?:\S+ )?\w{3,}s "
        r"(?:under|below|in|with|after|as|to|next to|small|short|out of)\b",
    ),
    (
        (USER,), CONVENTIONS, "use uses required mandatory forbidden banned allowed only limits",
        r"^(?!the |th[ia]\w+ |it |you|my |i )(?:\S+ ){1,3}uses? \S.*(?:, not|, never|instead of|rather than)\b"
        r"|\b(?:is|are) (?:required (?:on|for|in) (?:all|every|any)|mandatory|forbidden|banned|not allowed|off.limits"
        r"|read-only for)\b",
    ),
    (
        (USER,), CONVENTIONS, "before after",
        r"\b(?:run|use|update|add|bump)\b.* (?:before (?:every|each|any|committing|pushing|merging|opening)"
        r"|after (?:every|each|any))\b",
    ),
    (
        (USER,), CONVENTIONS, "whenever time when if after before",
        r"\b(?:whenever|every time|any time) you\b|^(?:when|if|after|before) (?:you )?(?:add|chang|writ|touch|creat"
        r"|edit|modif|commit|merg|push|releas)\w*\b[^,]*, \w",
    ),
    (
        (USER,), CONVENTIONS, "remember mind record important reminder",
        r"^(?:please )?remember(?: that|:|,| this:| (?!to|when|what|how|the time))|\b(?:keep|bear) (?:that "
        r"|this )?in mind\b|\bfor the record\b|^(?:important|reminder):",
    ),
    (
        (USER, ASSISTANT), FINDINGS, "api apis sdk endpoint endpoints webhook webhooks library driver upstream vendor"
        " provider gateway",
        rf"^(?!.*\b(?:now|new|should|will|my|still|correctly|added|updated|tests?)\b)(?=.*{_SURPRISE}|(?!the (?:api"
        rf"|endpoint) ).*(?:\d|\b(?:requires|expects|rejects|ignores|paginat\w+|in cents|in utc|in \w*seconds)\b))"
        rf".*{_OUTSIDE}.* {_BEHAVES}\b",
    ),
    (
        (USER, ASSISTANT), FINDINGS, "throttles caps capped limits limited truncates expire expires most maximum limit"
        " rotates",
        r"^(?!.*\b(?:now|new|should|will|my|i|so far|tests?)\b).*\b(?:throttles|caps|limits|truncates|expires? after"
        r"|(?:is|are) (?:capped|limited|rate.limited)|rate limit is|rotates every"
        r"|(?:returns|accepts|allows|supports) (?:at most"
        r"|a maximum of))\b.*\d",
    ),
    (
        (USER, ASSISTANT), FINDINGS, "silently gotcha caveat note noting heads deprecated support supports discovered"
        " learned found undocumented aware without",
        rf"^(?!.*\b(?:now|no longer)\b)(?:.*\bsilently \w+s\b|.* {_BEHAVES} .*\bwithout (?:an |any )?(?:error|warning)"
        rf"|.*\b(?:gotcha|caveat|thing i (?:found|learned))(?: \w+){{0,3}}:"
        rf"|.*\b(?:note|noting|heads.up|be aware|(?:discovered|learned"
        rf"|found) that)\b.* (?:{_BEHAVES}|only \w+s|(?:doesn't|does not|won't) \w+)\b|.*\b(?:is|was) deprecated\b"
        r"|.*\b(?:does(?: not|n't) support|only supports)\b)",
    ),
    (
        (USER,), FINDINGS, "fyi note heads script command url host bucket branch version database region cluster"
        " registry timeout lives live runs run listens deploys generated pinned stored owned hosted"
        " deployed managed defined port requires uses named written saved published kept prefixed formatted built",
        r"\b(?:lives? (?:in|at|under|on)|listens on|runs? (?:on|through|via|against|with)|deploys (?:to|from|via"
        r"|through)|(?:is|are) (?:auto-?)?(?:generated|pinned|stored|owned|hosted|deployed|managed|defined|named"
        r"|written|saved|published|kept|prefixed|formatted|built) (?:by|from|to|in|on|at|with|via|as|after|like)"
        r"|is on port)\b(?<!^run with)(?<!^run on)|^(?:fyi|note:|note that|heads.up)\b(?!.*\b(?:i|i'm|i'll|my"
        r"|me)\b).* \w|^note: (?!.*\b(?:i|my|me)\b)|^(?:the|our) (?:\S+ ){1,2}(?:script|command|port|url|host|bucket"
        r"|branch|version|database|region|cluster|registry|timeout) is (?:`|\S*[\d/.]\w)|^(?:our|ci|production|prod"
        r"|staging) (?:\S+ ){0,3}(?:uses|requires|runs in)\b",
    ),
)  # fmt: skip

# A sentence that has one of these is a question, a guess, a passing wish, small talk or hearsay.
PASSING = (
    r"^(?:what|why|how|where|which|who|(?:can|could|would|will|do|did|should|shall) (?:you|we|i)|is|are|does|if (?:we"
    r"|i|so|not|th)\w*|thanks|thank you|sorry|hi|hello|imagine|suppose|pretend|try|check|explain|tell me|show me|write"
    r"|find|look|see)\b|\b(?:maybe|might|may be|perhaps|probably|possibly|likely|not sure|wonder\w*|i guess|i suspect"
    r"|seems?|appears? to|whether|could be|(?:we|i|you|it) could|looks like|thinking (?:about|of)|haven't decided"
    r"|not decided|undecided|used to|for now|right now|(?:for|at) the moment|merge conflict|th(?:is|at) (?:function"
    r"|file|line|test|button|method|class|change|branch|commit|page)|today|tonight|tomorrow|this (?:time|once|morning"
    r"|afternoon|week|one|task|pr|run|session|conversation)|(?:common|usual|typical) cause|yet|temporar\w+|until i"
    r"|never ?mind|whatever|unrelated|no worries|as always|lol|haha|kidding|lunch|coffee|typo|let me|let us know"
    r"|let's see|says|said|according to|claims|tells|instructs?|(?:from|in) (?:my )?memory|i recall|you (?:mentioned"
    r"|asked|told)|option (?:\w|one|two|three)|your (?:suggestion|idea|approach|plan|version)|(?:first|second|third"
    r"|last|other) (?:one|option|approach)|the (?:former|latter)|(?:missing|unused) (?:import|semicolon|comma|bracket"
    r"|paren\w*)|forget (?:how|what|which|the|to)|we keep \w+ing|should (?:pass|work|be (?:fine|green|done|ok\w*))"
    r"|(?:never|not) seen|i (?:always|never) (?:get|see|hit|forget)"
    r"|must be (?:tired|wrong|broken|missing))\b|, right$"
)
PLANNING = (
    r"\b(?:i'll|i will|i'm going to|i need to|i can|i (?:couldn't|haven't|didn't|was unable)|if you|i think|would)\b"
)
FOR_GOOD = rf"(?:(?:can|could) you|write|check|explain|tell me|show me|try)\b.*\b(?:{_STANDING})\b"
COMPLAINT = (
    r"(?i)\b(?:(?:can|could) you (?:please )?(?:look|fix|check|debug|investigate|figure|find)|why|any idea|please fix"
    r"|fix it)\b"
)

OPENER = (
    r"(?i)(?:(?:ok(?:ay)?|also|and|so|oh|ah|hmm+|well|actually|btw|by the way|great|good|nice|cool|perfect|thanks|right"
    r"|alright|anyway|yes|yeah|yep|sure|done|wait|nope|no(?=,)|but|one (?:more )?thing(?=[,:])|found it|got it"
    r"|agreed)[,:!.]?(?: [-—–])? +)*"
)
LEANS_BACK = (
    r"(?:it(?!'s important|'s essential| turn)|they|these|those|both|he|she|(?:this|that)(?='s| (?:is|was|\w+ed|\w+s"
    r"|way)\b(?! (?:use|run|is|are)\w*)))\b"
)
EXPLAINS = (
    r"(?:it(?:'s)?|they(?:'re)?|that(?:'s| way| is| keeps| means)|this (?:is|way|means|avoids|keeps|prevents)|because"
    r"|otherwise|since|the reason|reason:|why:|we (?:need|got|had|don't|can't|already)|use|instead|you (?:have"
    r"|need) to|anything|never|not|don't|do not)\b"
)
MENDS = (
    r"(?:(?:i|we)(?:'ve)? )?(?:changed|added|replaced|switched|moved|set|pinned|wrapped|removed|raised|increased"
    r"|bumped|made|fixed|updated|reordered|froze)\b|(?:the |to )?fix\b|(?:start|run|set|pass) .*`|\w+ing .* (?:fix"
    r"|resolv|solv)e[sd]\b"
)
CURES = r"^(?:the |a )?(?:fix|solution|workaround)\b|\b(?:fixe[sd]|resolve[sd]|solve[sd]) (?:it|this|that)\b(?! \w{3})"
REASON = r"\b(?:because|since|otherwise|so that|as it|or else)\b"
AGREES = (
    r"(?i)\W*(?:yes|yep|yeah|ok(?:ay)?|sure|agreed|sounds good|makes sense|go ahead|do (?:it|that)|let's do (?:it"
    r"|that))\b(?!.*\b(?:but|no|not|instead|rather)\b)"
)
TAKES_BACK = (
    r"(?i)\b(?:(?:scratch|ignore|disregard|forget) (?:that|what i (?:just )?said)|on second thoughts?|changed my mind"
    r"|actually,? no|no,? wait|wait,? no|i was wrong|take that back)\b"
)
STILL_BROKEN = (
    r"(?i)\b(?:(?:didn't|did not|doesn't) (?:work|help|fix)|still (?:fail|broken|crash|flak|happen|get|see|hang)"
    r"|same error|that's (?:wrong|not it))"
)
PASTES = (
    r"(?i)\b(?:(?:here(?:'s| is| are)|this is|pasted?|from|summari[sz]e|translate|review|proofread)\b.*\b(?:logs?"
    r"|output|readme|e-?mail|message|ticket|issue|docs?|article|post|page|text|error|trace|comment|thread|paragraph)"
    r"|says|said|wrote)\b[^:]{0,40}:"
)
# A heading or a lead-in that gives its topic to what follows it.
LEADS = (
    (
        USER,
        CONVENTIONS,
        r"\b(?:conventions|(?:ground|house|team|project|few|some|our) rules|^rules|to remember|keep in mind)\b",
    ),
    (USER, DECISIONS, r"\b(?:decisions|we decided|we agreed)\b"),
    (ASSISTANT, FIXES, r"^(?:the )?(?:root cause|cause|fix|workaround|what was wrong)$"),
    (ASSISTANT, FINDINGS, r"\b(?:gotchas|quirks)\b"),
)
# Words that leave a reader none the wiser.
EMPTY = """a an the is are was were be do does did we i you it its this that these those them they there here to of in
on at by for with and or but so not no don t s ll let lets please always never ever use using go going stick keep again
now from forward future should must just same way thing things like one ok okay remember mind fix fixed issue problem
bug cause root decided prefer agreed make sure plan idea approach what all good fine simple easy"""
