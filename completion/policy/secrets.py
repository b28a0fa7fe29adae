"""Files that hold secrets. They get no suggestions and are never context, whatever the settings."""

# These count inside a workspace, so a project may still live below a folder such as `~/.envs`.
SECRET_NAMES = (
    *(".env*", "*.env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *(".git-credentials", "credentials", "!credentials/", "credentials.json", "credentials.toml"),
    *("credentials.y*ml", "secrets.json", "secrets.toml", "secrets.y*ml", "client_secret*.json"),
    *("service-account*.json", "*.tfvars", "*.tfstate", "kubeconfig"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
)
# These count wherever the workspace is.
SECRET_PLACES = (".ssh/", ".aws/", ".gnupg/", "**/.kube/config", "**/.docker/config.json")
