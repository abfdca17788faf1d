"""What a history has cost, what hugskill would have made of it, and whether merged lessons have paid."""
