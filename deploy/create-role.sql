-- The application's role. `inquest migrate --grant inquest` gives it its rights.
\getenv password INQUEST_APP_PASSWORD
CREATE ROLE inquest LOGIN PASSWORD :'password';
