"""What a visitor sees and saves. These draw what they are given, and change nothing."""
