"""The plugins that `connect` copies into Hermes, OpenClaw and OpenCode. They run there, and start the hook."""
