"""The autoencoders that rebuild pixels. Pictures are (N, channels, H, W), from 0 to 1."""
