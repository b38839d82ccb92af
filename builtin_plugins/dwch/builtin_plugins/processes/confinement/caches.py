"""Where the common tools keep their downloads and their build results."""

from dwch.hookspecs import ToolCache

TOOL_CACHES = (
    # uv, pip, poetry, pdm, go, deno, pre-commit and many others use these.
    ToolCache("shared", ("$XDG_CACHE_HOME", "~/.cache", "~/Library/Caches", "$CCACHE_DIR", "~/.ccache")),
    ToolCache("pip", ("$PIP_CACHE_DIR", "$POETRY_CACHE_DIR", "$PDM_CACHE_DIR")),
    ToolCache("pre-commit", ("$PRE_COMMIT_HOME",), programs=("pre-commit",)),
    ToolCache(
        "uv",
        ("$UV_CACHE_DIR", "$UV_PROJECT_ENVIRONMENT", "$UV_PYTHON_INSTALL_DIR", "~/.local/share/uv/python"),
        programs=("uv", "uvx"),
    ),
    ToolCache("pdm", ("~/.local/state/pdm", "~/Library/Logs/pdm"), programs=("pdm",)),
    ToolCache("hatch", ("~/.local/share/hatch", "~/Library/Application Support/hatch"), programs=("hatch",)),
    ToolCache("npm", ("$npm_config_cache", "$NPM_CONFIG_CACHE", "~/.npm"), programs=("npm", "npx", "pre-commit")),
    ToolCache(
        "pnpm",
        (
            *("$PNPM_HOME/store", "~/.local/share/pnpm/store", "~/Library/pnpm/store", "~/.local/state/pnpm"),
            *("$PNPM_HOME/.tools", "~/.local/share/pnpm/.tools", "~/Library/pnpm/.tools"),
        ),
        programs=("pnpm",),
    ),
    ToolCache("yarn", ("$YARN_CACHE_FOLDER", "~/.yarn/berry"), programs=("yarn",)),
    ToolCache("bun", ("$BUN_INSTALL_CACHE_DIR", "~/.bun/install/cache"), programs=("bun", "bunx")),
    ToolCache(
        "cargo",
        ("$CARGO_HOME", "~/.cargo", "$CARGO_TARGET_DIR", "$SCCACHE_DIR"),
        programs=("cargo",),
        read_only=("bin", "env", "config", "config.toml", "credentials", "credentials.toml"),
    ),
    ToolCache("go", ("$GOCACHE", "$GOMODCACHE", "$GOTMPDIR", "$GOPATH/pkg", "~/go/pkg"), programs=("go",)),
    ToolCache("maven", ("~/.m2",), programs=("mvn", "mvnw"), read_only=("settings.xml", "settings-security.xml")),
    ToolCache(
        "gradle",
        ("$GRADLE_USER_HOME", "~/.gradle"),
        programs=("gradle", "gradlew"),
        read_only=("init.d", "init.gradle", "init.gradle.kts", "gradle.properties"),
    ),
    ToolCache("kotlin", ("~/.konan", "~/.local/share/kotlin", "~/Library/Application Support/kotlin")),
    ToolCache(
        "dotnet",
        ("$NUGET_PACKAGES", "~/.nuget", "~/.dotnet", "~/.local/share/NuGet"),
        programs=("dotnet",),
        read_only=("dotnet", "tools"),
    ),
)
