"""The hook. It starts once for every call of an agent, so each module imports only what its event needs."""
