"""Signing in to RDS with the job's own role."""

from ...plan.jdbc import RdsLogin


def rds_token(login: RdsLogin) -> str:
    """A password that lasts 15 minutes. It is signed here, without a call to RDS."""
    import boto3  # Takes a moment to load, and only this kind of sign-in needs it.

    client = boto3.Session().client("rds", region_name=login["region"])
    return str(client.generate_db_auth_token(login["host"], login["port"], login["username"], login["region"]))
