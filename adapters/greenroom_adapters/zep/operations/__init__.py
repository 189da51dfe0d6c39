"""One function for each call of the API, beside the request that it takes. All run on the loop."""
