"""OpenID Connect's authorization code flow, with PKCE.

Whoever signs in makes the code verifier and keeps it, and sends its challenge as the nonce too.
So a stolen code is useless, and no replica has to remember a sign-in that was begun.
"""

import logging
import ssl
from typing import Any

import httpx
import jwt
from jwt.utils import base64url_encode

from watz_sdk.formats.fields import sha256
from watz_verifier.problems import Unauthenticated, Unavailable
from watz_verifier.settings import Provider

_log = logging.getLogger(__name__)

_ALGORITHMS = ["RS256", "PS256", "ES256", "ES384", "EdDSA"]
_CLOCK_SLACK_SECONDS = 60
_PROVIDER_FAULTS = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, KeyError, TypeError)


async def authorization_endpoint(provider: Provider) -> str:
    try:
        async with _client(provider) as http:
            return (await _discover(http, provider))["authorization_endpoint"]
    except _PROVIDER_FAULTS as error:
        raise _unavailable(error) from None


async def identities(provider: Provider, code: str, verifier: str, redirect_uri: str) -> list[str]:
    """Redeem the code. Return the names under which an account may be bound, best first."""
    form = {"grant_type": "authorization_code", "client_id": provider.client_id, "code": code}
    form |= {"code_verifier": verifier, "redirect_uri": redirect_uri}
    secret = provider.client_secret
    try:
        async with _client(provider) as http:
            endpoints = await _discover(http, provider)
            keys = (await http.get(endpoints["jwks_uri"])).raise_for_status().json()
            http.auth = httpx.BasicAuth(provider.client_id, secret) if secret else httpx.Auth()
            answer = await http.post(endpoints["token_endpoint"], data=form)
            if answer.is_client_error:
                raise Unauthenticated("The provider did not take the code. Sign in again.")
            token = answer.raise_for_status().json()["id_token"]
    except _PROVIDER_FAULTS as error:
        raise _unavailable(error) from None
    claims = _checked_claims(provider, token, keys, base64url_encode(sha256(verifier.encode())))
    names = [f"sub:{claims['sub']}"]
    email = claims.get("email")
    if claims.get("email_verified") is True and isinstance(email, str) and email.isascii():
        names += [email.lower()] * (not email.lower().startswith("sub:"))
    return [name for name in names if name.isprintable()]


def _checked_claims(provider: Provider, token: str, keys: Any, nonce: bytes) -> dict[str, Any]:
    try:
        listed = jwt.PyJWKSet.from_dict(keys)
        key_id = jwt.get_unverified_header(token).get("kid")
        claims = jwt.decode(
            token,
            listed[key_id] if key_id else listed.keys[0],
            algorithms=_ALGORITHMS,
            audience=provider.client_id,
            issuer=provider.issuer,
            leeway=_CLOCK_SLACK_SECONDS,
            options={"require": ["exp", "iat", "sub", "nonce"]},
        )
    except (jwt.PyJWTError, KeyError) as error:
        raise Unauthenticated(f"The provider's ID token is not valid: {error}.") from None
    if claims["nonce"] != nonce.decode() or claims.get("azp") not in (None, provider.client_id):
        raise Unauthenticated("The provider's ID token is for another sign-in.")
    return claims


def _client(provider: Provider) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        verify=ssl.create_default_context(cafile=provider.authority), timeout=10
    )


async def _discover(http: httpx.AsyncClient, provider: Provider) -> dict[str, str]:
    url = f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration"
    found = (await http.get(url)).raise_for_status().json()
    names = ("authorization_endpoint", "token_endpoint", "jwks_uri")
    endpoints = {name: str(found[name]) for name in names}
    if found["issuer"] != provider.issuer:
        raise ValueError(f"it calls itself {found['issuer']}")
    if not all(url.startswith("https://") for url in endpoints.values()):
        raise ValueError("it has an endpoint without TLS")
    return endpoints


def _unavailable(error: Exception) -> Unavailable:
    _log.warning("Could not use the OIDC provider: %r", error)
    return Unavailable("The verifier could not use its OIDC provider. Its log has the cause.")
