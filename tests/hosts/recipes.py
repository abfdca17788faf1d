"""How each real host is started with no login, no updates and no telemetry, and pointed at the scripted model."""

import json
import uuid

from tests.hosts import scripted_model

URL = f"http://127.0.0.1:{scripted_model.PORT}"
CLAUDE_ENV = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
CODEX_CONFIG = f"""
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 30000
[analytics]
enabled = false
[features]
plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true"}
ENVIRONMENTS = {
    "claude-code": CLAUDE_ENV,
    "codex": {"SCRIPTED_KEY": "made-up"},
    "copilot": {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up",
        "COPILOT_MODEL": "scripted",
    },
    "gemini": {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    "hermes": NO_METADATA,
    "openclaw": {**NO_METADATA, "DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1"},
    "opencode": {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    },
}
PLACES = {
    **dict.fromkeys(("claude-code", "codex"), "node_modules/.bin"),
    **dict.fromkeys(("copilot", "gemini", "openclaw", "opencode"), "hosts/node_modules/.bin"),
    "hermes": "hermes/bin",
}
"""Where `.ci/programs` installs each host."""


def command_of(host, task):
    tools = "Bash,Skill,mcp__hugskill"
    return {
        "claude-code": ["claude", "-p", task, "--permission-mode", "default", "--allowedTools", tools],
        "codex": ["codex", "exec", "--json", "-s", "workspace-write", "--dangerously-bypass-hook-trust", task],
        "copilot": ["copilot", "-p", task, "--allow-all-tools"],
        "gemini": ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", task],
        "hermes": ["hermes", "chat", "-q", task, "-Q"],
        "openclaw": [*"openclaw agent --local --agent main --session-id".split(), uuid.uuid4(), "--message", task],
        "opencode": ["opencode", "run", task],
    }[host]


def settings_of(host, project):
    """The files in the home folder. JSON is YAML too."""
    name, settings = {
        "copilot": (".copilot/config.json", {"trustedFolders": [str(project)]}),
        "gemini": (".gemini/settings.json", GEMINI),
        "hermes": (".hermes/config.yaml", HERMES),
        "openclaw": (".openclaw/openclaw.json", openclaw(project)),
        "opencode": (".config/opencode/opencode.json", OPENCODE),
    }.get(host, (None, None))
    return {name: json.dumps(settings, indent=2) + "\n"} if name else {}


def openclaw(project):
    model = {"id": "scripted", "name": "scripted", "contextWindow": 200_000, "maxTokens": 4096}
    provider = {"baseUrl": f"{URL}/v1", "apiKey": "made-up", "api": "openai-completions", "models": [model]}
    defaults = {"model": {"primary": "scripted/scripted"}, "workspace": str(project), "skipBootstrap": True}
    return {
        "update": {"checkOnStart": False},
        "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"scripted": provider}},
        "agents": {"defaults": defaults},
        # With a list, it loads none of the dozens of plugins that it comes with.
        "plugins": {"allow": ["memory-core"]},
    }


GEMINI = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
HERMES = {
    "model": {
        "provider": "custom",
        "default": "scripted",
        "base_url": f"{URL}/v1",
        "api_key": "made-up",
        "context_length": 200_000,
    },
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "curator": {"enabled": False},
}
OPENCODE = {
    "autoupdate": False,
    "share": "disabled",
    "model": "s/scripted",
    "provider": {
        "s": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "made-up"},
            "models": {"scripted": {}},
        }
    },
}
