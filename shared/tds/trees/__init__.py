"""Phrase trees and the structure, as plain data; errors and limits."""
