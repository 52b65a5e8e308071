# The classes that guidance asks the sentence encoder about. Each lists its examples as FILE.LABEL.
# After changing any of those files, run benchmarks/fit_classifiers.py to rewrite classifiers.safetensors.
request: {positive: [messages.request], negative: [messages.prohibition, messages.question, messages.statement]}
prohibition: {positive: [messages.prohibition], negative: [messages.request, messages.question, messages.statement, messages.lookup]}
general: {positive: [messages.general], negative: [messages.lookup, messages.request]}
lookup: {positive: [messages.lookup, messages.general], negative: [messages.request, messages.prohibition, messages.question, messages.statement]}
agreement: {positive: [replies.yes], negative: [replies.no, messages.prohibition, messages.question, messages.lookup, messages.statement]}
writing_tool: {positive: [tools.write, tools.execute], negative: [tools.read]}
executing_tool: {positive: [tools.execute], negative: [tools.read, tools.write]}
given_parameter: {positive: [parameters.given], negative: [parameters.free]}
claim: {positive: [answers.claim], negative: [answers.other]}
ban: {positive: [rules.ban], negative: [rules.other]}
