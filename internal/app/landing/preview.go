package landing

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
)

// preview says what each way of landing would do.
func preview(ctx context.Context, state run.State, repo *land.Repo) ([]string, error) {
	if state.Status == run.StatusLanded {
		return nil, nil
	}
	base, files := state.Terms.Base, run.Count(len(state.Candidate.Files), "file", "files")
	lines := []string{"nothing was changed; each action needs its flag"}
	apply := fmt.Sprintf("--apply would change %s in your checkout, with no commit", files)
	if state.Terms.InPlace {
		apply = "--apply would record the landing; your checkout already has the change"
	}
	if base.Dirty {
		return append(lines, apply), nil
	}
	if state.StandsOnRequest() {
		tip, _, err := repo.Tip(ctx, base.Branch)
		if err != nil {
			return nil, err
		}
		parents, err := followUpParents(ctx, repo, state, base.Branch, tip)
		if err != nil {
			return nil, err
		} else if parents != nil {
			const format = "--commit would commit tree %s on %s, above the pull request's commit %s"
			return append(
				lines,
				fmt.Sprintf(format, run.Short(state.Candidate.Tree), base.Branch, run.Short(parents[0])),
				"--push would add it to the pull request, and answer the comments that it took up",
			), nil
		}
	}
	if base.Branch != "" {
		tip, _, err := repo.Tip(ctx, base.Branch)
		if err != nil {
			return nil, err
		}
		switch tip {
		case base.Commit:
			lines = append(
				lines,
				fmt.Sprintf(
					"--commit would commit tree %s (%s) on %s",
					run.Short(state.Candidate.Tree),
					files,
					base.Branch,
				),
			)
		case "":
			lines = append(lines, base.Branch+" has been renamed or deleted, so --commit needs --branch")
		default:
			lines = append(
				lines,
				fmt.Sprintf(
					"%s has moved; --commit --rebase would merge onto it, run the checks again and commit",
					base.Branch,
				),
			)
		}
	}
	return append(
		lines,
		fmt.Sprintf(
			"--commit --branch NAME would commit on a new branch from %s; --push and --pull-request would publish it",
			run.Short(base.Commit),
		),
		previewRequest(ctx, state, repo),
		apply,
	), nil
}
