package cli

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/run/step"
)

func fileServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    step.FileServerCommand + " DIR",
		Short:  "The server of a folder of pages, inside the sandbox of landrail try",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			files := http.FileServer(http.Dir(args[0]))
			server := http.Server{
				ReadHeaderTimeout: time.Minute,
				Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					fmt.Fprintln(command.OutOrStdout(), r.Method, r.URL.EscapedPath())
					files.ServeHTTP(w, r)
				}),
			}
			go func() {
				<-command.Context().Done()
				server.Close()
			}()
			if err := server.Serve(listener); command.Context().Err() == nil {
				return err
			}
			return nil
		},
	}
}
