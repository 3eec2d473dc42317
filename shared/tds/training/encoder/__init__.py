"""Fine-tuning a pretrained encoder on a treebank. Nothing else imports PyTorch."""
