"""A few pages for someone who will never open Greenroom, in Word and as a PDF."""
