"""What all pages share: navigation, query parameters, session state and settings forms."""
