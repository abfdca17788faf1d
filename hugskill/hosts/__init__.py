"""Inside the agents that people use: hooks, exported Skills, and the settings that connect them."""
