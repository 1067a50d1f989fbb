"""The Markdown and git repository. No model, no network."""
