"""What a reply may rest on: gathering the evidence, writing it into the prompt, and holding a draft to it."""
