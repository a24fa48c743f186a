from tests.support.mac import mac, without_claude_code

__all__ = ["mac", "without_claude_code"]
