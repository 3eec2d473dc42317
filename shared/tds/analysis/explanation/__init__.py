"""Why a parse won, and the page that shows it."""
