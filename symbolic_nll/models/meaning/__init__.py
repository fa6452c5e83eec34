"""What a loss means, each answer with its verdict."""
