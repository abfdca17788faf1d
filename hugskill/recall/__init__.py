"""Give an agent what a hub has merged: the Skills and Notes that fit a task, a Skill by name, or its tools."""
