"""The Agent Client Protocol: cursord as an agent in Zed, JetBrains and Neovim."""
