"""What Nova can look up or work out: one file for each tool, the choice among them, and the consent."""
