"""The hook that a host starts on each event of an agent. Each module imports only what its event needs."""
