"""The evaluator stage: a ranking in, the chosen trees and their counts out."""
