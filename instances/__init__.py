"""One folder per problem: its data, generator, file formats and an independent solution checker."""
