package guard

import (
	"path"
	"slices"
	"strings"
)

const (
	// temporaryFolders hold nothing that is meant to last.
	temporaryFolders = "/tmp|/var/tmp|/private/tmp|/private/var/tmp|/var/folders|/private/var/folders|/dev/shm|" +
		"$tmpdir|$tmp|$temp|$runner_temp|$env:temp|$env:tmp|%temp%|%tmp%|/c:/temp|/c:/windows/temp"
	// systemCaches are filled again by a package manager.
	systemCaches = "/var/lib/apt/lists|/var/cache"
	// cacheNames are only ever made by tools, wherever they are.
	cacheNames = "node_modules|bower_components|__pycache__|.cache|.*_cache|.*-cache|.tox|.nox|.venv|.eggs|" +
		"*.egg-info|.next|.nuxt|.svelte-kit|.turbo|.vite|.angular|.docusaurus|.nyc_output|.dart_tool|.stack-work|" +
		"deriveddata|cmakefiles|cmakecache.txt|autom4te.cache|.ipynb_checkpoints|htmlcov|.coverage|.ds_store|" +
		"*.pyc|*.pyo|*.o|*.class|*.tsbuildinfo"
	// buildNames are made by builds when they are inside a project.
	buildNames = "build|_build|.build|build-*|cmake-build-*|dist|_dist|target|out|_out|_output|.output|obj|" +
		"bin|.bin|coverage|coverage.*|tmp|.tmp|_tmp|temp|.temp|tmp-*|tmp_*|tmp.*|venv|.gradle|_site|" +
		"test-results|playwright-report|storybook-static|*.tmp|*.out|*.test|*.prof|*.exe|*.a|*.so|*.swp|*~|*.orig|" +
		"*.rej|package-lock.json|yarn.lock|pnpm-lock.yaml|bun.lock|bun.lockb"
	// cmdSwitches are the flags of rd and del, which look like paths.
	cmdSwitches = "/s|/q|/f|/a|/p|/s/q|/q/s"
	// buildVariables are the names of variables that hold such a folder.
	buildVariables = "$tmp_*|$temp_*|$*tmpdir|$*tmp_dir|$*tempdir|$*_tmp|$*_temp|$build|$*build*dir|$dist|$dist*dir|" +
		"$out*dir|$cover*dir|$bin"
)

// slashed returns a path in lower case, with forward slashes, and with a Windows drive as its first folder.
func slashed(name string) string {
	if name == "" {
		return ""
	}
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	if len(name) > 1 && name[1] == ':' {
		name = "/" + name
	}
	for _, here := range []string{"$pwd", "$curdir"} {
		if within(name, here) {
			name = "." + name[len(here):]
		}
	}
	return name
}

// rooted reports whether a path may start somewhere other than in the current folder.
func rooted(name string) bool { return name != "" && strings.ContainsAny(name[:1], "/~$%") }

// within reports whether a path is a folder or is inside it.
func within(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return found && (rest == "" || rest[0] == '/')
}

// enter follows a cd with the given operands.
func (s *scope) enter(operands []string) {
	previous := s.previous
	s.previous = s.folder
	s.unchecked = true
	switch {
	case slices.Equal(operands, []string{"-"}):
		s.folder = previous
	case len(operands) == 0 || len(s.folder) > maxValueBytes:
		s.folder = "~"
	case rooted(slashed(operands[0])):
		s.folder = slashed(operands[0])
	default:
		s.folder = path.Join(s.folder, slashed(operands[0]))
	}
}

// losesFiles reports whether a command is aimed at some path that is worth keeping.
func (c *checker) losesFiles(cmd call, operands []string, s *scope) bool {
	switch {
	case cmd.program == "find":
		operands = found(cmd.args)
	case matchesAny("rd|rmdir|del|erase", cmd.program):
		operands = slices.DeleteFunc(operands, func(arg string) bool { return matchesAny(cmdSwitches, slashed(arg)) })
	case matchesAny("remove-item|ri|rm", cmd.program):
		operands = slices.DeleteFunc(operands, func(arg string) bool {
			return matchesAny("silentlycontinue|ignore", strings.ToLower(arg)) // These are values of -ErrorAction.
		})
	}
	// Prose may name the target in words, as in "run rm -rf on the uploads".
	if len(operands) == 0 && (cmd.input.piped || c.inProse && len(cmd.args) > 0) {
		operands = cmd.input.paths
		if len(operands) == 0 {
			return true
		}
	}
	for _, operand := range operands {
		for name := range strings.SplitSeq(operand, ",") {
			if name != "" && !c.disposable(slashed(name), s) {
				return true
			}
		}
	}
	return false
}

// disposable reports whether a path is temporary, or is made by a build.
func (c *checker) disposable(name string, s *scope) bool {
	if !rooted(name) {
		if s.unchecked && only(name, "./*") {
			return false // If the cd fails, this empties another folder.
		}
		name = path.Join(s.folder, name)
	}
	if strings.ContainsAny(name, "$%~") && strings.Contains(name, "..") {
		return false
	}
	slash := strings.Index(name, "/")
	if strings.HasPrefix(name, "$") && slash >= 0 && only(name[slash:], "/*") {
		return false // If the variable is empty, this is the root folder.
	}
	name = path.Clean(name)
	project := path.Clean(c.folder)
	if rooted(project) && !rooted(name) {
		name = path.Join(project, name)
	}
	if len(project) > 1 && !matchesAny(temporaryFolders, project) && !isHome(project) {
		if inside, found := strings.CutPrefix(name, project+"/"); found {
			return generated(inside)
		}
		if within(project, name) || glob(name, project) {
			return false
		}
	}
	if !rooted(name) {
		return generated(name)
	}
	// Outside the project, a folder named build may be anyone's. Where the path may lead into it, the name counts.
	mayBeInProject := c.folder == "" && strings.Count(name, "/") > 2 || name[0] == '$' && !within(name, "$home")
	return disposableElsewhere(name) || mayBeInProject && matchesAny("*/build|*/dist", name)
}

// isHome reports whether a path is a user's home folder, in which bin or out is no build folder.
func isHome(name string) bool {
	return name == "/root" || matchesAny("/home|/users|/*:/users", path.Dir(name))
}

// generated reports whether a path inside a project is made by a build.
func generated(name string) bool {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		// Source folders often have such names too, as in src/bin, and ".." leaves the project.
		if matchesAny("src|.git|..", part) {
			return slices.ContainsFunc(parts[i:], func(part string) bool { return matchesAny(cacheNames, part) })
		}
		if matchesAny(cacheNames, part) || matchesAny(buildNames, part) {
			return true
		}
	}
	return false
}

// disposableElsewhere is disposable for a path that is outside the project.
func disposableElsewhere(name string) bool {
	for folder := range strings.SplitSeq(temporaryFolders+"|"+systemCaches, "|") {
		if within(name, folder) && (name != folder || !strings.HasPrefix(folder, "/")) {
			return true
		}
	}
	parts := strings.Split(name, "/")
	return matchesAny(buildVariables, parts[0]) ||
		slices.ContainsFunc(parts, func(part string) bool { return matchesAny(cacheNames, part) })
}

// found returns patterns for the paths that find lists: each starting folder, with each name that it looks for.
func found(args []string) []string {
	for len(args) > 0 && matchesAny("-H|-L|-P|-E", args[0]) {
		args = args[1:]
	}
	var roots, names []string
	for len(args) > 0 && !isFlag(args[0]) && !matchesAny("(|!", args[0]) {
		roots = append(roots, args[0])
		args = args[1:]
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	named := false // The current alternative of the expression tests the name.
	for i, arg := range args {
		negated := i > 0 && matchesAny("!|-not", args[i-1])
		switch {
		case matchesAny("-delete|-exec|-execdir", arg) && !named, matchesAny("-o|-or", arg) && !named:
			names = append(names, "*")
		case matchesAny("-o|-or", arg):
			named = false
		case arg == "-empty" && !negated: // An empty file or folder holds nothing to lose.
			names = append(names, "empty.tmp")
			named = true
		case matchesAny("-name|-iname|-path", arg) && i+1 < len(args) && !negated:
			names = append(names, args[i+1])
			named = true
		}
	}
	if !named {
		names = append(names, "*")
	}
	if len(roots)*len(names) > 4*maxValues {
		return []string{unknown}
	}
	var paths []string
	for _, root := range roots {
		for _, name := range names {
			paths = append(paths, root+"/"+name)
		}
	}
	return paths
}

// listed returns patterns for the paths that PowerShell's Get-ChildItem lists.
func listed(args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return matchesAny("-filter|-include", strings.ToLower(arg)) })
	if at >= 0 && at+1 < len(args) {
		return args[at+1 : at+2]
	}
	if operands := skipFlags(args, ""); len(operands) > 0 {
		return operands[:1]
	}
	return []string{"*"}
}
