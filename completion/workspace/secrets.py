"""Files that hold secrets. They get no suggestions and are never context, whatever the settings."""

SECRET_FILES = (
    *(".env*", "*.env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *(".git-credentials", "credentials", "!credentials/", "credentials.json", "credentials.toml"),
    *("credentials.y*ml", "secrets.json", "secrets.toml", "secrets.y*ml", "client_secret*.json"),
    *("service-account*.json", "*.tfvars", "*.tfstate", "kubeconfig"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".ssh/", ".aws/", ".gnupg/"),
    *("**/.kube/config", "**/.docker/config.json"),
)
