use crate::check;

const APPLICATION: &[(&str, &str)] = &[
    (
        "server/types.go",
        r#"package server

import (
	memov1 "example.com/app/gen/memo/v1"
	"example.com/app/gen/memo/v1/memov1connect"
	"example.com/app/store"
)

type Server struct {
	memov1.UnimplementedMemoServiceServer // <- handler MemoService
	store    *store.Store
	upstream memov1.MemoServiceClient // <- use MemoService
	archive  memov1.ArchiveServiceClient
	remote   memov1connect.MemoServiceClient // <- use MemoService
}

func request() *memov1.GetMemoRequest { // <- use GetMemoRequest
	return &memov1.GetMemoRequest{Name: "x"} // <- use GetMemoRequest
}
"#,
    ),
    (
        "server/memo.go",
        r#"package server

import (
	"context"

	"connectrpc.com/connect"
	pb "example.com/app/gen/memo/v1"
	other "example.com/other/gen/note/v1"
)

// GetMemo is at /memo.v1.MemoService/GetMemo.
func (s *Server) GetMemo( // <- handler MemoService.GetMemo
	ctx context.Context,
	req *pb.GetMemoRequest, // <- use GetMemoRequest
) (*pb.Memo, error) {
	row, err := s.store.GetMemo(ctx, req.Name)
	s.archive.GetMemo(ctx, nil)
	memo, err := s.upstream.
		GetMemo(ctx, request()) // <- caller MemoService.GetMemo
	memo.Name = row.Name // <- use Memo.name
	println(row.Name, `memo.Name`)
	for _, tag := range memo.GetTags() {
		println(tag.Name) // <- use Tag.name
	}
	switch body := memo.Body.(type) {
	case *pb.Memo_Link: // <- use Memo.link
		println(body.Link.GetName()) // <- use Memo.link <- use Tag.name
	}
	return &pb.Memo{
		Name:  "x", // <- use Memo.name
		Tags:  []*pb.Memo_Tag{{Name: "y"}}, // <- use Tag.name
		State: pb.State_STATE_ACTIVE, // <- use STATE_ACTIVE <- use State
	}, nil
}

func (s *Server) Watch(req *pb.GetMemoRequest, stream pb.MemoService_WatchServer) error { // <- handler Watch <- use GetMemoRequest
	reply, _ := s.remote.GetMemo(stream.Context(), connect.NewRequest(req)) // <- caller MemoService.GetMemo
	println(reply.Msg.Name) // <- use Memo.name
	return nil
}

type Connected struct{}

func (Connected) GetMemo(ctx context.Context, req *connect.Request[pb.GetMemoRequest]) (*connect.Response[pb.Memo], error) { // <- handler MemoService.GetMemo <- use GetMemoRequest
	return nil, nil
}

func (Connected) Watch(ctx context.Context, req *connect.Request[pb.GetMemoRequest], out *connect.ServerStream[pb.Memo]) error { // <- handler Watch <- use GetMemoRequest
	return nil
}

type Notes struct{}

func (Notes) GetMemo(ctx context.Context, req *other.GetMemoRequest) (*other.Memo, error) {
	return &other.Memo{Name: "x"}, nil
}

var public = []string{
	"/memo.v1.MemoService/GetMemo", // <- use MemoService.GetMemo <- use MemoService
	"/memo.v1.ArchiveService/GetMemo",
	"/old.memo.v1.MemoService/GetMemo",
	pb.MemoService_GetMemo_FullMethodName, // <- use MemoService.GetMemo
}
"#,
    ),
    (
        "store/store.go",
        r#"package store

type Store struct{}

type Memo struct{ Name string }

func (s *Store) GetMemo(ctx context.Context, name string) (*Memo, error) {
	return &Memo{Name: name}, nil
}
"#,
    ),
    (
        "main.go",
        r#"package main

import "example.com/app/gen/memo/v1"

func main() {
	memov1.RegisterMemoServiceServer(server, nil) // <- handler MemoService
	client := memov1.NewMemoServiceClient(conn) // <- caller MemoService
	stream, _ := client.Watch(ctx, nil) // <- caller Watch
	if memo, err := stream.Recv(); err == nil {
		println(memo.GetName()) // <- use Memo.name
	}
	cases := []struct{ want *memov1.Memo }{}
	for _, it := range cases {
		println(it.want.Name) // <- use Memo.name
	}
}
"#,
    ),
];

#[test]
fn an_rpc_is_told_from_its_namesakes() {
    check("MemoService.GetMemo", APPLICATION);
    check("Watch", APPLICATION);
}

#[test]
fn a_service_is_handled_where_it_is_embedded_or_registered() {
    check("MemoService", APPLICATION);
}

#[test]
fn a_field_is_found_by_its_receivers_type() {
    for field in ["Memo.name", "Tag.name", "Memo.link"] {
        check(field, APPLICATION);
    }
}

#[test]
fn types_and_values_are_found_in_their_own_package() {
    for name in ["GetMemoRequest", "State", "STATE_ACTIVE"] {
        check(name, APPLICATION);
    }
}
