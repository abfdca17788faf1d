"""What keeps costing a project's sessions something, found by counting. Nothing here knows of fixes."""
