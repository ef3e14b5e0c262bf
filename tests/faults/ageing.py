"""Retention once history is over 30 days old, when the audit log is trimmed too."""

from tests.crash.product import Product, require
from tests.crash.retention import Retention


class Ageing(Retention):
    days_ahead = 40

    def check_uninterrupted(self, product: Product) -> None:
        super().check_uninterrupted(product)
        audit = product.must("maintain", "audit").output
        require("expiry" in audit and "run-started" not in audit, "the audit log was not trimmed")
