"""The Explore page: experiments over many seeds."""
