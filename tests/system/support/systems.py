"""Commands that start the product on another kind of system, which only it sees. They keep its process id."""


def prepared_by(script, *arguments):
    """The script has every capability in a user and mount namespace, and the product has none."""
    start = 'exec setpriv --inh-caps=-all --ambient-caps=-all "$@"'
    shift = f"shift {len(arguments)}"
    space = ["unshare", "--map-current-user", "--keep-caps", "--mount"]
    return [*space, "sh", "-ec", f"{script}; {shift}; {start}", "sh", *arguments]


def with_submount(source, target):
    return prepared_by('mount --bind "$1" "$2"', source, target)


# The limit belongs to the new namespace, so the host's own is not touched.
WITHOUT_NAMESPACES = prepared_by("echo 0 > /proc/sys/user/max_user_namespaces")

# A fence needs this call, so here nothing can run once the namespaces are refused as well.
WITHOUT_FENCE = ["strace", "-fqqq", "-o", "/dev/null", "-e", "inject=process_vm_readv:error=EPERM"]
