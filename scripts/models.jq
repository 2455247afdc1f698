# Turns pi-ai's provider files into the rows of models.tsv.

# The source's name of each provider that Deputy has, and Deputy's.
{
  "anthropic": "anthropic", "amazon-bedrock": "bedrock", "openai": "openai", "azure": "azure",
  "google": "gemini", "deepseek": "deepseek", "qwen-token-plan": "qwen", "moonshotai": "kimi",
  "zai": "glm", "mistral": "mistral", "groq": "groq", "xai": "xai", "openrouter": "openrouter"
} as $names

# The source writes 0 where the cache has no price of its own.
| def rates: . as $cost | [.input, .output, (.cacheRead, .cacheWrite | if . > 0 then . else $cost.input end)] | join(",");

# A subscription lists 0, and so does a router that picks the model. Neither is a price.
def prices:
  if .cost.input > 0 or (.id | endswith(":free"))
  then [(.cost | rates), (.cost.tiers // [] | .[] | "\(.inputTokensAbove):\(rates)")] | join(";")
  else "" end;

def claude: .id | test("claude");
def adaptive: claude and (.id | test("claude-(3|[a-z]+-4([-.][015])?($|-[v2]|:))") | not);

# Of the Claude models before adaptive thinking, only Opus 4.5 takes an effort.
def efforts:
  if .reasoning and .compat.supportsReasoningEffort != false and ((claude | not) or adaptive or (.id | test("opus-4.5")))
  then (.thinkingLevelMap // {}) as $levels
    | [("low", "medium", "high", "xhigh", "max") as $level
       | select(if $levels | has($level) then $levels[$level] != null else $level | IN("low", "medium", "high") end)
       | $level]
  else [] end | join(",");

def traits:
  [(select(.input | index("image")) | "pictures"),
   (select(.reasoning) | "reasons"),
   (select(adaptive) | "adaptive"),
   (select(.compat.requiresReasoningContentOnAssistantMessages) | "reasoning_content")] | join(",");

[.[][][] | select(.type == "chat" and $names[.provider]) | .provider = $names[.provider]
  | select(.provider != "bedrock" or claude)]

# Claude models that only the clouds still serve are also listed under their plain names.
| . + [.[] | select(.provider == "bedrock" and (.id | test("^(global|us)\\.")))
  | .provider = "anthropic" | .id |= sub("^.*anthropic\\.(?<name>.*?)(-[0-9]{8})?(-v[0-9:]+)?$"; .name)]
| unique_by([.provider, .id])[]
| [.provider, .id, .contextWindow, .maxTokens, prices, efforts, traits] | @tsv
