"""Finding the right context in a large repository: outlines, the ranked map, the tree and chosen files."""
