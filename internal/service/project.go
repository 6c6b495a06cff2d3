package service

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/amend"
)

// Here returns the folder that this process works in, or "" if it has none.
func (s *Service) Here() (workspace.Workspace, error) {
	if s.config.Workspace == nil {
		return "", nil
	}
	return s.config.Workspace("")
}

// reach returns the folder in which to read a run's files. root is the folder that the run names. A process with a
// folder of its own reaches the other work trees of that repository too, and no other folder.
func (s *Service) reach(ctx context.Context, root string) workspace.Workspace {
	if s.config.Workspace == nil {
		return ""
	}
	folder, err := s.config.Workspace(root)
	if err != nil {
		return ""
	}
	isAtRoot := string(workspace.Around(string(folder))) == root
	if folder != "" && root != "" && !isAtRoot && change.IsAmong(root, worktreesOf(ctx, folder)) {
		return workspace.Workspace(root)
	}
	return folder
}

// worktreesOf returns the work trees of the repository that a folder is in. Outside git, it is the folder alone.
func worktreesOf(ctx context.Context, folder workspace.Workspace) []string {
	tree, err := change.Open(ctx, string(folder))
	if err != nil {
		return []string{string(folder)}
	}
	return tree.Worktrees(ctx)
}

// worktreeAt returns the work tree that a remote caller has named. It must belong to the server's own repository.
func worktreeAt(ctx context.Context, own workspace.Workspace, dir string) (workspace.Workspace, error) {
	named := workspace.Around(dir)
	if own == "" || named == "" || !filepath.IsAbs(dir) || !change.IsAmong(string(named), worktreesOf(ctx, own)) {
		return "", invalid("workspace must be none, or the full path of a git worktree of this server's repository, "+
			"not %.200q", dir)
	}
	return named, nil
}

// project opens the project in a folder, which may be empty. The caller must close it.
func (s *Service) project(ctx context.Context, folder workspace.Workspace) contract.Project {
	p := contract.OpenProject(ctx, string(folder), s.config.Decisions)
	p.Amendments = func(record contract.Record) []*amend.State { return s.amendmentsTo(ctx, p.Root, record) }
	return p
}

// projectOf opens the project that a run was started in. If that is out of reach, the project is empty.
func (s *Service) projectOf(ctx context.Context, started *events.RunStarted) contract.Project {
	if started.Repository == nil {
		return contract.Project{}
	}
	folder := s.reach(ctx, started.Repository.Root)
	top := cmp.Or(workspace.Around(string(folder)), folder)
	if folder == "" || !change.IsAmong(started.Repository.Root, []string{string(top), string(folder)}) {
		return contract.Project{}
	}
	return s.project(ctx, folder)
}

// maxSearched is how many of the newest sessions are searched for those of one repository.
const maxSearched = 2000

// lastIn returns the newest session that a run in some folders belongs to, and that is wanted. A session that was
// started in no folder belongs to all. It returns nil if there is none.
func (s *Service) lastIn(
	ctx context.Context, folders []string, wanted func(*projections.Session) bool,
) (*projections.Session, error) {
	searched := 0
	for loaded, err := range s.Load(ctx, s.NewestWithoutGates) {
		if searched++; err != nil || searched > maxSearched {
			return nil, err
		}
		state, err := projections.Fold(loaded.ID, loaded.Events)
		if loaded.Err != nil || err != nil || state.Forgotten {
			continue
		}
		elsewhere := func(r *projections.Run) bool {
			return r.Started.Repository != nil && !change.IsAmong(r.Started.Repository.Root, folders)
		}
		if (len(state.Runs) == 0 || !elsewhere(state.Runs[0])) && wanted(state) {
			return state, nil
		}
	}
	return nil, nil
}

// sessionIn is like At, but in a project "last" means that project's last session which is wanted.
func (s *Service) sessionIn(
	ctx context.Context, p contract.Project, name string, wanted func(*projections.Session) bool,
) (*projections.Session, error) {
	if !strings.EqualFold(strings.TrimSpace(name), "last") || p.Tree == nil {
		return s.At(ctx, name, 0)
	}
	state, err := s.lastIn(ctx, p.Tree.Worktrees(ctx), wanted)
	if state == nil && err == nil {
		err = actors.Refuse(actors.ErrNotFound, "no session has been started in %s; name one by its id", p.Root)
	}
	return state, err
}

// isNoSideSession reports whether a session has more than verifications of a contract that is kept elsewhere.
func isNoSideSession(state *projections.Session) bool {
	return len(state.Runs) == 0 || len(state.Verifications())+len(state.Amendments()) < len(state.Runs)
}

// noteWithin is how soon after an agreement the protected files must be noted. A later note could hide a change.
const noteWithin = 30 * time.Second

// noteProtected notes the state of the files that a think run has just protected. If it cannot, a verification goes by
// their times.
func (s *Service) noteProtected(ctx context.Context, session string) {
	state, err := s.At(ctx, session, 0)
	if err != nil || state.Last().Result == nil || time.Since(state.Event(state.Last().CompletedAt).Time) > noteWithin {
		return
	}
	started := state.Last().Started
	p := s.projectOf(ctx, started)
	defer p.Close()
	agreed, err := contract.Project{}.InForce(ctx, contract.Source{Session: state, Run: started.Run})
	if p.Tree == nil || err != nil {
		return
	}
	// The hooks read this before each edit. Without it they raise no Gate, and verify still finds the edit.
	_ = s.spool().Write(session, store.Protected, agreed.Query("").Protected)
	if started.Think == nil {
		return
	}
	if noted, err := p.Tree.NoteProtected(ctx, agreed.Query("")); err == nil {
		noted.Run = started.Run
		_, _, _ = s.record(ctx, session, rules.NoteTree{TreeNoted: *noted})
	}
}
