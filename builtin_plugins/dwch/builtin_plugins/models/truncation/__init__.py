"""Some servers, such as Ollama, drop what does not fit the model's context and report no error.

So each reply needs proof that the chat was read whole. Start at `proof.py`.
"""
